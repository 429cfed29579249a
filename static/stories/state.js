// The server's data for the open story, or for the list of stories, kept current by polling.

import { requestApi } from "../common/api.js";
import { showError } from "../common/notices.js";

const BUSY_POLL_MILLISECONDS = 500;
const IDLE_POLL_MILLISECONDS = 4_000;
const HIDDEN_POLL_MILLISECONDS = 30_000;
const EMPTY_STATE = { stories: null, story: null, updates: [], tolls: [], error: null };
const VERSION_FIELDS = ["id", "edition", "updates", "articles", "waiting", "set_aside"];

/** `lastSeenId` is the last update seen before this visit. Later ones stay marked until the visit ends. */
export const state = { ...EMPTY_STATE, storyId: null, lastSeenId: 0 };

export const isUnseen = (update) => update.id > state.lastSeenId;
export const getStoryPath = (suffix = "", storyId = state.storyId) => `/api/stories/${storyId}${suffix}`;
/** Return a string that changes whenever the articles, updates or tolls of `story` do. */
export const getStoryVersion = (story) => story && VERSION_FIELDS.map((field) => story[field]).join();

let notifyListener;
let pollTimer;
let requestVersion = 0;

export function onStateChange(listener) {
  notifyListener = listener;
  document.addEventListener("visibilitychange", () => document.hidden || refreshState());
}

/** Open the story `storyId`, or the list of stories if it is null. */
export function openStory(storyId) {
  // The history entry outlives a reload, which therefore counts as the same visit.
  Object.assign(state, EMPTY_STATE, { storyId, lastSeenId: history.state?.seen ?? null });
  return refreshState();
}

export function markAllSeen() {
  setLastSeenId(state.updates.at(-1)?.id ?? 0);
  notifyListener();
}

/** Send a request and refresh the state. Returns the response, or null after showing the error under `errorTitle`. */
export async function sendChange(path, options, errorTitle) {
  try {
    const response = await requestApi(path, options);
    await refreshState();
    return response;
  } catch (error) {
    showError(error, { title: errorTitle });
    return null;
  }
}

export async function refreshState() {
  clearTimeout(pollTimer);
  const version = ++requestVersion;
  const changes = await (state.storyId === null ? loadStoryList() : loadStory()).catch(buildErrorState);
  if (version !== requestVersion) return;
  Object.assign(state, { error: null }, changes);
  if (state.story && state.lastSeenId === null) setLastSeenId(state.story.seen);
  notifyListener();
  reportSeenUpdates();
  pollTimer = setTimeout(refreshState, getPollDelay());
}

const loadStoryList = async () => ({ stories: await requestApi("/api/stories") });

async function buildErrorState(error) {
  const storyList = error.status === 404 && (await loadStoryList().catch(() => null));
  return storyList ? { ...EMPTY_STATE, ...storyList, error } : { error };
}

async function loadStory() {
  const { storyId, story: previous, updates: cachedUpdates } = state;
  const fetchResource = (suffix) => requestApi(getStoryPath(suffix, storyId));
  const story = await fetchResource();
  if (getStoryVersion(story) === getStoryVersion(previous)) return { story };
  const hasNewUpdates = story.edition !== previous?.edition || story.updates !== previous.updates;
  const [updates, tolls] = await Promise.all([hasNewUpdates ? fetchResource("/updates") : cachedUpdates, fetchResource("/tolls")]);
  return { story, updates, tolls };
}

function setLastSeenId(updateId) {
  state.lastSeenId = updateId;
  history.replaceState({ seen: updateId }, "");
}

/** Does nothing in a hidden tab. A failed request is repeated by the next refresh. */
function reportSeenUpdates() {
  const seen = state.updates.at(-1)?.id;
  if (document.hidden || state.error || !(seen > state.story?.seen)) return;
  requestApi(getStoryPath(), { method: "PATCH", json: { seen } }).catch(() => {});
}

function getPollDelay() {
  const { story, error } = state;
  if (document.hidden) return HIDDEN_POLL_MILLISECONDS;
  const isBusy = !error && (story?.waiting || story?.feeds.some((feed) => feed.state === "checking"));
  // One more millisecond per update, since a long story takes longer to send and to render.
  return isBusy ? Math.min(BUSY_POLL_MILLISECONDS + story.updates, IDLE_POLL_MILLISECONDS) : IDLE_POLL_MILLISECONDS;
}
