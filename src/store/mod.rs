//! The data folder: a database, a folder for each large payload, and scratch space.

mod backup;
mod database;
mod disk;
mod machine;
mod payload;
mod room;
mod seal;

pub use database::{Connection, Store, Transaction, bookmark, set_bookmark};
pub use disk::private_temp_folder;
pub use machine::{DAY, HOUR, MINUTE, SECOND, cores, memory_bytes, millis, now, random_hex, this_machine};
pub use payload::{Payload, SMALL_BYTES};
pub use seal::remove;
