//! Accepts connections, and keeps slow or idle ones from using up the service's file descriptors.
//!
//! `axum::serve` does not fit, because it has neither a limit on connections nor a deadline for headers.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use anyhow::Context;
use axum::Router;
use axum::http::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tower_service::Service;

use super::settings::Settings;
use crate::front_ends::Remark;
use crate::sync::lock;

/// The backlog can be long, because a connection that waits to be accepted takes no file descriptor.
const BACKLOG: u32 = 4096;
const HEADER_DEADLINE: Duration = Duration::from_secs(15);
/// A connection is closed if its caller reads no byte of an answer for this long.
const WRITE_DEADLINE: Duration = Duration::from_secs(30);
const BUFFER_BYTES: usize = 1 << 17;
/// A connection has this long to show a key, before it can be closed to make room.
const GRACE: Duration = Duration::from_millis(250);
const LINGER: Duration = Duration::from_secs(5);
const LOOK_AGAIN: Duration = Duration::from_millis(20);

/// The limit is low because each connection may also hold a file open, and the bots need descriptors of their own.
const MOST_CONNECTIONS: usize = 384;
/// A key must leave one slot free for every so many that it holds.
const HELD_FOR_EACH_FREE: usize = 4;

#[derive(Clone)]
pub struct Peer {
    pub address: IpAddr,
    /// The connection gets a slot once it has shown a right key.
    pub slot: Arc<Mutex<Option<KeySlot>>>,
}

struct Open {
    since: Instant,
    /// This is weak, so that the slot is freed as soon as the connection ends.
    slot: Weak<Mutex<Option<KeySlot>>>,
    task: AbortHandle,
}

pub fn listen(settings: &Settings) -> anyhow::Result<TcpListener> {
    let address = settings.socket();
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows this option would let a second program take over a port that is in use.
    socket.set_reuseaddr(cfg!(unix))?;
    let key = if settings.is_local { Remark::new("--port") } else { Remark::naming("web.port") };
    let listener = socket.bind(address).and_then(|()| socket.listen(BACKLOG));
    listener.with_context(|| format!("cannot listen on {address}")).context(key)
}

/// Tries the port for `linktally check`. A port that is in use is no failure, because the service may be running.
pub fn check(settings: &Settings) -> anyhow::Result<Remark> {
    let is_in_use = |error: &anyhow::Error| {
        error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::AddrInUse)
    };
    match listen(settings) {
        Err(error) if is_in_use(&error) => {
            Ok(Remark::new(format!("{}. The port is in use, as it is if `serve` runs", settings.describe())))
        }
        listened => listened.map(|_| Remark::new(settings.describe())),
    }
}

/// Serves connections for ever. Dropping the future closes every connection.
pub async fn accept(listener: TcpListener, routes: Router) {
    let mut tasks = JoinSet::new();
    let mut open: BTreeMap<u64, Open> = BTreeMap::new();
    for number in 0.. {
        while tasks.try_join_next().is_some() {}
        while open.len() >= MOST_CONNECTIONS && !make_room(&mut open) {
            sleep(LOOK_AGAIN).await;
        }
        let Ok((stream, address)) = listener.accept().await else {
            sleep(LOOK_AGAIN).await;
            continue;
        };
        let peer = Peer { address: address.ip(), slot: Arc::default() };
        let slot = Arc::downgrade(&peer.slot);
        let task = tasks.spawn(serve(stream, peer, routes.clone()));
        open.insert(number, Open { since: Instant::now(), slot, task });
    }
}

/// Returns true if there is room for one more connection. To make room, it closes the oldest one that has no key.
fn make_room(open: &mut BTreeMap<u64, Open>) -> bool {
    open.retain(|_, connection| !connection.task.is_finished());
    if open.len() < MOST_CONNECTIONS {
        return true;
    }
    let has_slot = |old: &Open| old.slot.upgrade().is_some_and(|slot| lock(&slot).is_some());
    let may_go = |_: &u64, old: &mut Open| !has_slot(old) && old.since.elapsed() > GRACE;
    open.extract_if(.., may_go).next().inspect(|(_, old)| old.task.abort()).is_some()
}

async fn serve(mut stream: TcpStream, peer: Peer, routes: Router) {
    stream.set_nodelay(true).ok();
    let service = hyper::service::service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer.clone());
        routes.clone().call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_DEADLINE).max_buf_size(BUFFER_BYTES);
    let mut timed = TimeoutWriter::new(&mut stream);
    timed.set_timeout(Some(WRITE_DEADLINE));
    if http.serve_connection(TokioIo::new(Box::pin(timed)), service).await.is_ok() {
        // The rest of a refused body is read first, because closing early would reset the connection and lose the
        // refusal.
        timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await.ok();
    }
}

/// Counts each key's connections, so that no key can lock the others out.
#[derive(Default, Clone)]
pub struct KeySlots(Arc<Mutex<HashMap<String, usize>>>);

/// A key's claim on one connection. A connection with a slot is never closed to make room.
pub struct KeySlot {
    slots: KeySlots,
    key_name: String,
}

impl KeySlots {
    pub fn take(&self, key_name: &str) -> Option<KeySlot> {
        let mut by_key = lock(&self.0);
        let free = MOST_CONNECTIONS.saturating_sub(by_key.values().sum());
        let held = by_key.entry(key_name.to_owned()).or_default();
        if *held >= HELD_FOR_EACH_FREE * free {
            return None;
        }
        *held += 1;
        Some(KeySlot { slots: self.clone(), key_name: key_name.to_owned() })
    }
}

impl Drop for KeySlot {
    fn drop(&mut self) {
        lock(&self.slots.0).entry(std::mem::take(&mut self.key_name)).and_modify(|held| *held -= 1);
    }
}
