// Requests to the server.

import { describeError, isTransientError } from "./errors.js";

/** Return a random ID. crypto.randomUUID is undefined on a page that is served over plain HTTP. */
export const createId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

const CLIENT_ID = createId();

/** A failed request. `status` is the HTTP status, or 0 if there was no response. */
export class ApiError extends Error {
  #body;

  /** `body` is the server's `{error, code, params}`. */
  constructor(body, status) {
    super();
    this.#body = body;
    this.code = body.code;
    this.status = status;
  }

  /** The cause in the current interface language, or in English if `code` is unknown. */
  get message() {
    return describeError(this.#body).message;
  }

  get lang() {
    return describeError(this.#body).lang;
  }

  /** Whether the same request can succeed later. */
  get isRetryable() {
    return this.status === 0 || this.status === 409 || this.status >= 429 || isTransientError(this.#body);
  }
}

/**
 * Request `path`, and return what `parseResponse` makes of the response: by default its JSON.
 * `json` or `body` makes it a POST. Throws ApiError, or the abort reason of `options.signal`.
 */
export async function requestApi(
  path,
  { json, body = JSON.stringify(json), parseResponse = parseJson, ...options } = {},
) {
  const headers = { "X-Client-Id": CLIENT_ID, ...options.headers };
  if (typeof body === "string") headers["Content-Type"] = "application/json";
  try {
    const response = await fetch(path, { method: body ? "POST" : "GET", ...options, body, headers });
    if (!response.ok) throw await parseError(response);
    return await parseResponse(response);
  } catch (error) {
    throw error instanceof ApiError || options.signal?.aborted ? error : new ApiError({ code: "server_offline" }, 0);
  }
}

/** Post `file` to `path` as the multipart field `file`. */
export function uploadFile(path, file, signal) {
  const body = new FormData();
  body.append("file", file);
  return requestApi(path, { body, signal });
}

export const fetchArticle = (url, signal) => requestApi("/api/fetch", { json: { url }, signal });

const parseJson = (response) => (response.status === 204 ? null : response.json());

async function parseError(response) {
  const { status } = response;
  const body = await response.json().catch(() => null);
  return new ApiError(body?.error ? body : { code: "unreadable_response", params: { status } }, status);
}
