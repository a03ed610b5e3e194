// Requests to the application. Each has a deadline, since a frozen JVM still accepts connections.
const BASE = location.pathname.replace(/\/$/, '');
const READ_DEADLINE_MS = 4000;
const ACTION_DEADLINE_MS = 30000;

/** The application's last answer to a read. */
let state = {captures: []};

/** Spring Security's token against forged requests, as a header, if the application wants one. */
let csrf = {};

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Throws a Refusal if the application says no, and another error if it says nothing. */
async function call(method, path, body) {
  const response = await fetch(BASE + path, {
    method,
    headers: {Accept: 'application/json', 'Content-Type': 'application/json', 'Stackweave-Page': '1', ...csrf},
    body: body && JSON.stringify(body),
    // A session that has ended leads to a login page, which is no answer.
    redirect: 'manual',
    signal: AbortSignal.timeout(method === 'GET' ? READ_DEADLINE_MS : ACTION_DEADLINE_MS),
  });
  const csrfHeader = response.headers.get('Stackweave-Csrf-Header');
  if (csrfHeader) csrf = {[csrfHeader]: response.headers.get('Stackweave-Csrf-Token')};
  if (response.ok) return response.json();
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(response.status, whyRefused(response.status, answer));
}

function whyRefused(status, answer) {
  switch (status) {
    case 0:
    case 401:
      return 'You are not signed in any more. Reload the page to sign in.';
    case 403:
      return "The application's security rules refused that (403). Reload the page, or ask for access to this endpoint.";
    case 405:
      return 'This endpoint is read-only. Set management.endpoint.stackweave.access=unrestricted to take profiles.';
    default:
      return answer.error || `The application answered ${status}.`;
  }
}

/** Ids start again with every run of the application, so a link names the run too. */
const capturePath = (run, id) => `/captures/${id}?run=${run}`;
const captureUrl = (run, id, format) => `${BASE}${capturePath(run, id)}&format=${encodeURIComponent(format)}`;
