services:
  linktally:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: linktally.env
    # For the page and the API, behind a TLS proxy on this machine:
    #environment:
    #  LINKTALLY_WEB__ADDRESS: 0.0.0.0
    #  LINKTALLY_WEB__PORT: 8080
    #ports:
    #  - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/linktally
      - backups:/var/backups/linktally
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 2g

volumes:
  data:
  backups:
