//! From a baked module to what a host runs.

pub fn component(_baked: &[u8]) -> anyhow::Result<Vec<u8>> {
    anyhow::bail!("linking is not written yet")
}
