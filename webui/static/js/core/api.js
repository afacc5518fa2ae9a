// Calls to /api/v1. A refusal becomes an Error that carries the server's own message.

const PREFIX = "/api/v1";
const UNREACHABLE = "The server cannot be reached. Is `trackgrep serve` still running?";

export function address(path, options = {}) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return PREFIX + path + (given.length ? `?${new URLSearchParams(given)}` : "");
}

export async function request(url, init = {}) {
  const response = await fetch(url, init).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw new Error(refusal?.error?.message ?? `The server answered ${response.status}.`);
}

export async function get(path, options, signal) {
  return (await request(address(path, options), { signal })).json();
}

export async function send(method, path, body) {
  const response = await request(address(path), withJson(method, body));
  return response.status === 204 ? null : response.json();
}

export function post(path, body) {
  return send("POST", path, body);
}

/** Save an answer as a file, under the name that the server gives it. */
export async function download(url, body) {
  const response = await request(url, body && withJson("POST", body));
  const disposition = response.headers.get("Content-Disposition");
  const [, name] =
    /filename\*=UTF-8''(.+)/.exec(disposition) ?? /filename="?([^";]+)/.exec(disposition);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = decodeURIComponent(name);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Send a file as the body. Unlike fetch, XMLHttpRequest tells how much of it has gone. */
export function upload(method, url, file, { onProgress, signal } = {}) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open(method, url);
    sending.responseType = "json";
    sending.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    sending.onerror = () => reject(new Error(UNREACHABLE));
    sending.onabort = () => reject(signal.reason);
    sending.onload = () => {
      if (sending.status < 400) resolve(sending.response);
      else reject(new Error(sending.response?.error?.message ?? sending.statusText));
    };
    signal?.addEventListener("abort", () => sending.abort());
    sending.send(file);
  });
}

function withJson(method, body) {
  return { method, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
}
