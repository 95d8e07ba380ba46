//! A Dovecot and an SMTP server on loopback, from tests/mail-rig.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::{SmtpTransport, Transport};
use mail_builder::MessageBuilder;
use mail_parser::{Message, MessageParser};
use tempfile::TempDir;

use super::service::Service;
use super::{HANG, eventually, free_port, project};

pub const BOT: &str = "links@rig.test";
pub const SAM: &str = "sam@rig.test";

pub struct MailRig {
    folder: TempDir,
    pub imap_starttls: u16,
    pub imaps: u16,
    pub smtp_starttls: u16,
    pub smtps: u16,
}

pub fn mail<'a>(from: &'a str, body: &'a str) -> MessageBuilder<'a> {
    static SENT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    let id = format!("{}@sender.test", SENT.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
    MessageBuilder::new().from(from).to(BOT).subject("links").message_id(id).text_body(body)
}

pub fn body(mail: &Message<'_>) -> String {
    mail.body_text(0).unwrap().replace("\r\n", "\n")
}

impl MailRig {
    pub fn start() -> Self {
        // Socket paths must be short, and reachable for Dovecot's own user.
        let folder = TempDir::new_in("/tmp").unwrap();
        #[cfg(unix)]
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let ports = [(); 4].map(|()| free_port());
        let started = Command::new(project("tests/mail-rig/start.sh"))
            .arg(folder.path())
            .args(ports.map(|port| port.to_string()))
            .status();
        assert!(started.unwrap().success(), "the mail rig did not start: tests/run installs what it needs");
        let [imap_starttls, imaps, smtp_starttls, smtps] = ports;
        Self { folder, imap_starttls, imaps, smtp_starttls, smtps }
    }

    pub fn configure(&self, mut service: Service) -> Service {
        for (section, port) in [("imap", self.imaps), ("smtp", self.smtps)] {
            service.set(&format!("email.{section}.host"), "127.0.0.1");
            service.set(&format!("email.{section}.port"), port);
            service.set(&format!("email.{section}.password"), "secret");
        }
        let service = service.with("email.address", BOT).with("email.allow", "@rig.test").with("email.poll_seconds", 1);
        // The rig writes no Authentication-Results, so no sender is verified.
        service.with("email.verify_sender", false).with("email.ca_file", self.path("ca.pem").display())
    }

    pub fn with_service() -> (Self, Service) {
        let rig = Self::start();
        let service = rig.configure(Service::new()).started();
        (rig, service)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn maildir(&self, address: &str) -> PathBuf {
        self.path(&format!("mail/{address}/Maildir"))
    }

    pub fn send(&self, mail: MessageBuilder<'_>) {
        let root = Certificate::from_pem(&fs::read(self.path("ca.pem")).unwrap()).unwrap();
        let tls = TlsParameters::builder("localhost".to_owned()).add_root_certificate(root).build_rustls().unwrap();
        let smtp =
            SmtpTransport::builder_dangerous("127.0.0.1").port(self.smtps).tls(Tls::Wrapper(tls)).timeout(Some(HANG));
        let envelope = lettre::address::Envelope::new(Some(SAM.parse().unwrap()), vec![BOT.parse().unwrap()]).unwrap();
        smtp.credentials((SAM, "secret").into()).build().send_raw(&envelope, &mail.write_to_vec().unwrap()).unwrap();
    }

    /// Puts a mail straight into the bot's mailbox, as one that a person has already read.
    pub fn plant_read(&self, name: &str, mail: MessageBuilder<'_>, received: SystemTime) {
        let path = self.maildir(BOT).join(format!("cur/{name}:2,S"));
        fs::write(&path, mail.write_to_vec().unwrap()).unwrap();
        File::open(path).unwrap().set_modified(received).unwrap();
    }

    pub fn files(&self, address: &str) -> Vec<PathBuf> {
        let folders = ["new", "cur"].into_iter().filter_map(|name| self.maildir(address).join(name).read_dir().ok());
        let mut files: Vec<PathBuf> = folders.flatten().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
    }

    /// Waits for a mail, and takes it out of the mailbox.
    #[track_caller]
    pub fn reply(&self, address: &str) -> Message<'static> {
        let path = eventually(&format!("a mail to {address}"), || self.files(address).into_iter().next());
        let raw = fs::read(&path).unwrap();
        fs::remove_file(path).unwrap();
        MessageParser::default().parse(&raw).unwrap().into_owned()
    }
}

impl Drop for MailRig {
    fn drop(&mut self) {
        Command::new(project("tests/mail-rig/stop.sh")).arg(self.folder.path()).status().ok();
    }
}
