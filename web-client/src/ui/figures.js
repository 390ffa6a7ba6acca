/** @param {number} bytes */
export function formatBytes(bytes) {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(bytes / 0.9995) / 3)));
  const value = bytes / 1000 ** power;
  return `${value.toFixed(power && value < 9.95 ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}
