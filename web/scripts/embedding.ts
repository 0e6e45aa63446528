/** Whether this is the read-only page, for an iframe. See `EMBED_QUERY` in `web/src/browser/page.rs`. */
export function isEmbedded(): boolean {
  return new URLSearchParams(location.search).has("embed");
}
