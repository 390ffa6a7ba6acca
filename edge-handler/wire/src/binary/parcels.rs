//! Several requests or replies in one body, between a host and its guest.

/// Appends a status, which is 0 for a request, and a body that comes in parts.
pub fn add_parcel(out: &mut Vec<u8>, status: u16, parts: &[&[u8]]) {
    out.extend(status.to_le_bytes());
    out.extend((parts.iter().map(|part| part.len()).sum::<usize>() as u32).to_le_bytes());
    parts.iter().for_each(|part| out.extend_from_slice(part));
}

/// `None` if the last is cut short.
pub fn parcels(mut body: &[u8]) -> Option<Vec<(u16, &[u8])>> {
    let mut all = Vec::new();
    while !body.is_empty() {
        let (&[low, high, ref length @ ..], rest) = body.split_first_chunk::<6>()?;
        let parcel;
        (parcel, body) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        all.push((u16::from_le_bytes([low, high]), parcel));
    }
    Some(all)
}
