//! A mail's own header, with every occurrence of each field.

use mail_parser::{Message, MessageParser};

use super::address::is_address;

pub struct MailHeader<'a> {
    pub mail: Message<'a>,
    /// The name and the value of each field, in lower case and topmost first.
    pub fields: Vec<(String, String)>,
}

impl<'a> MailHeader<'a> {
    pub fn parse(raw: &'a [u8]) -> Self {
        let mail = MessageParser::default().parse_headers(start_of_mail(raw)).unwrap_or_default();
        let fields = mail.parts.iter().take(1).flat_map(|part| &part.headers).map(|field| {
            let value = raw.get(field.offset_start as usize..field.offset_end as usize).unwrap_or_default();
            (field.name().to_lowercase(), String::from_utf8_lossy(value).trim().to_lowercase())
        });
        Self { fields: fields.collect(), mail }
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    pub fn single_sender(&self) -> Option<&str> {
        if self.all("from").count() != 1 {
            return None;
        }
        let [sender] = self.mail.from()?.as_list()? else {
            return None;
        };
        sender.address().filter(|address| is_address(address))
    }

    /// Returns the sender that a group names after it has put its own address in From. The group must name exactly one.
    pub fn original_sender(&self) -> Option<&str> {
        let field = ["x-original-from", "x-original-sender"].into_iter().find(|field| self.has(field))?;
        let mut values = self.all(field);
        let value = values.next().filter(|_| values.next().is_none())?;
        let address = value.rsplit_once('<').and_then(|(_, rest)| rest.strip_suffix('>')).unwrap_or(value);
        is_address(address).then_some(address)
    }
}

/// Returns more of the mail than any server lets a header have. The rest is cut off because a parsed header takes many
/// times its size in memory.
pub fn start_of_mail(raw: &[u8]) -> &[u8] {
    const BYTES: usize = 1 << 20;
    &raw[..raw.len().min(BYTES)]
}
