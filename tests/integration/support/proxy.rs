//! Stands between the service and one of the rig's TLS ports, and spoils chosen commands.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::RUNTIME;
use super::mail_rig::MailRig;

pub enum Spoil {
    HangUp,
    Silence,
    /// `TAG` stands for an IMAP command's tag.
    Answer(&'static str),
}

/// Each fault happens once, at the next command that holds its text.
type Spoils = Arc<Mutex<Vec<(&'static str, Spoil)>>>;

pub struct Proxy {
    pub port: u16,
    spoils: Spoils,
}

impl Proxy {
    #[expect(deprecated, reason = "ring is the only provider in this build")]
    pub fn start(rig: &MailRig, upstream: u16) -> Self {
        let certificate = |name| CertificateDer::from_pem_file(rig.path(name)).unwrap();
        let key = PrivateKeyDer::from_pem_file(rig.path("server.key")).unwrap();
        let server = ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![certificate("server.pem")], key)
            .unwrap();
        let mut roots = RootCertStore::empty();
        roots.add(certificate("ca.pem")).unwrap();
        let client = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
        let ends = (TlsAcceptor::from(Arc::new(server)), TlsConnector::from(Arc::new(client)));
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let proxy = Self { port: listener.local_addr().unwrap().port(), spoils: Spoils::default() };
        let spoils = Arc::clone(&proxy.spoils);
        RUNTIME.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(relay(stream, upstream, ends.clone(), Arc::clone(&spoils)));
            }
        });
        proxy
    }

    pub fn spoil(&self, command: &'static str, how: Spoil) {
        self.spoils.lock().unwrap().push((command, how));
    }

    pub fn has_struck_all(&self) -> bool {
        self.spoils.lock().unwrap().is_empty()
    }
}

async fn relay(
    stream: TcpStream,
    upstream: u16,
    ends: (TlsAcceptor, TlsConnector),
    spoils: Spoils,
) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    let mut client = ends.0.accept(stream).await?;
    let mut server =
        ends.1.connect("localhost".try_into().unwrap(), TcpStream::connect(("127.0.0.1", upstream)).await?).await?;
    let (mut up, mut down) = (vec![0; 1 << 16], vec![0; 1 << 16]);
    let mut unfinished = Vec::new();
    loop {
        tokio::select! {
            read = server.read(&mut down) => match read? {
                0 => return Ok(()),
                read => client.write_all(&down[..read]).await?,
            },
            read = client.read(&mut up) => {
                let read = read?;
                // A client may write one command in several pieces.
                unfinished.extend_from_slice(&up[..read]);
                if read > 0 && !unfinished.ends_with(b"\n") {
                    continue;
                }
                let bytes = std::mem::take(&mut unfinished);
                let command = String::from_utf8_lossy(&bytes).lines().next().unwrap_or_default().to_owned();
                let spoil = {
                    let mut spoils = spoils.lock().unwrap();
                    spoils.iter().position(|(text, _)| command.contains(text)).map(|at| spoils.remove(at).1)
                };
                match spoil {
                    _ if read == 0 => return Ok(()),
                    None => server.write_all(&bytes).await?,
                    Some(Spoil::HangUp) => return Ok(()),
                    Some(Spoil::Silence) => {}
                    Some(Spoil::Answer(answer)) => {
                        let answer = answer.replace("TAG", command.split(' ').next().unwrap());
                        client.write_all(format!("{answer}\r\n").as_bytes()).await?;
                    }
                }
            }
        }
        client.flush().await?;
        server.flush().await?;
    }
}
