//! Drives the real binary. See tests/README.md.

mod api;
mod api_limits;
mod audit;
mod command_line;
mod count;
mod durability;
mod findings;
mod formats;
mod history;
mod html_report;
mod layers;
mod limits;
mod mail;
mod mail_faults;
mod manual;
mod operating;
mod outputs;
mod page;
mod routes;
mod saved_mail;
mod stored_data;
mod support;
mod telegram;
mod telegram_clients;
mod telegram_faults;
mod telegram_limits;
