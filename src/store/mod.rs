//! The data folder: a database, a folder for each large payload, and scratch space.

mod backup;
pub mod bookmarks;
mod clock;
mod database;
mod disk;
mod machine;
mod payload;
mod random;
mod room;
mod seal;

pub use clock::{DAY, HOUR, MINUTE, SECOND, millis, now};
pub use database::{Connection, Store, Transaction};
pub use disk::private_temp_folder;
pub use machine::{cores, memory_bytes, this_machine};
pub use payload::{Payload, SMALL_BYTES};
pub use random::random_hex;
pub use seal::remove;
