# Publishes the app that needs no server. In the repository's settings, set the source of Pages to GitHub Actions.
name: Pages
on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency: pages

jobs:
  publish:
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95.0
      - run: deploy/build-site
      - uses: actions/upload-pages-artifact@v4
        with:
          path: target/site
      - id: deployment
        uses: actions/deploy-pages@v4
