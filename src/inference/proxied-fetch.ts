/** Like curl, this takes the lower-case name first, and a proxy with no scheme for an HTTP one. */
function proxyIn(...names: string[]): string | undefined {
  const address = names.map((name) => process.env[name] || process.env[name.toUpperCase()]).find(Boolean);
  return address && !address.includes('://') ? `http://${address}` : address;
}

/** `fetch`, through the proxy in HTTPS_PROXY or HTTP_PROXY unless NO_PROXY names the host. Node's own ignores them. */
export const proxiedFetch: typeof fetch = async (url, init) => {
  const [httpProxy, httpsProxy] = [proxyIn('http_proxy'), proxyIn('https_proxy', 'http_proxy')];
  if (!httpsProxy) return fetch(url, init);
  const undici = await import('undici');
  const dispatcher = new undici.EnvHttpProxyAgent({ httpProxy, httpsProxy });
  try {
    // The dispatcher needs the fetch of its own release, whose types differ from Node's in name only.
    return await (undici.fetch as unknown as typeof fetch)(url, { ...init, dispatcher } as unknown as RequestInit);
  } finally {
    // Takes effect once the body has been read.
    dispatcher.close().catch(() => {});
  }
};
