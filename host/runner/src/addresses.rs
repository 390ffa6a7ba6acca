//! Who a client is behind a proxy, and each address's share of the connections.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use http::HeaderMap;
use ipnet::IpNet;

/// The connections of sixty-four browsers.
const CLASSROOM: u32 = 64 * BROWSER;
/// Six for requests, and two sockets.
const BROWSER: u32 = 8;

pub struct Addresses {
    proxies: Vec<IpNet>,
    pub share: u32,
    /// By subscriber. None is zero.
    taken: Mutex<HashMap<IpAddr, u32>>,
}

/// One of an address's places, which is free again when this is dropped.
pub struct Place(Arc<Addresses>, IpAddr);

impl Addresses {
    pub fn new(proxies: &[IpNet], connections: u32, share: Option<u32>) -> Arc<Self> {
        let share = share.unwrap_or(room::share(connections, CLASSROOM).max(BROWSER));
        Arc::new(Self { proxies: proxies.into(), share, taken: Mutex::default() })
    }

    pub fn is_proxy(&self, address: IpAddr) -> bool {
        self.proxies.iter().any(|network| network.contains(&address.to_canonical()))
    }

    /// Each proxy adds its own peer to the end of the list. What precedes the last stranger is that stranger's word.
    pub fn behind(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b',')).map(parse);
        let mut client = peer;
        while self.is_proxy(client)
            && let Some(Some(hop)) = hops.next()
        {
            client = hop;
        }
        client
    }

    /// `None` if the address has its share already.
    pub fn take_place(self: &Arc<Self>, address: IpAddr) -> Option<Place> {
        let (subscriber, mut taken) = (room::subscriber(address), self.taken());
        let count = taken.entry(subscriber).or_default();
        (*count < self.share).then(|| {
            *count += 1;
            Place(self.clone(), subscriber)
        })
    }

    fn taken(&self) -> MutexGuard<'_, HashMap<IpAddr, u32>> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut taken = self.0.taken();
        if let Some(count @ 2..) = taken.remove(&self.1) {
            taken.insert(self.1, count - 1);
        }
    }
}

/// Some proxies write the port too.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop.trim_ascii()).ok()?;
    hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
}
