//! Drives the real binary. See tests/README.md.

mod audit;
mod command_line;
mod count;
mod durability;
mod findings;
mod formats;
mod history;
mod layers;
mod limits;
mod mail;
mod mail_faults;
mod manual;
mod operating;
mod outputs;
mod routes;
mod saved_mail;
mod support;
mod telegram;
mod telegram_clients;
mod telegram_faults;
mod telegram_limits;
