// The server's models, and the status of its Runner.

import { ApiError, requestApi } from "../../common/api.js";
import { t } from "../../common/i18n.js";
import { showError } from "../../common/notices.js";
import { notifyChange } from "./changes.js";
import { isDigestWorking } from "./digest.js";
import { isGrouping } from "./grouping.js";
import { RECONNECT_MILLISECONDS } from "./request-controller.js";
import { primary, secondary } from "./results.js";
import { store, updateSettings } from "./store.js";

const POLL_MILLISECONDS = 400;
export const PREPARING_STATES = ["loading", "downloading", "converting"];

/** `status` is null while the server does not respond. */
export const models = { list: [], default: null, status: null };

/** The device on which each model last ran. With two models, the status names only one. */
const devicesByModel = new Map();
let pollTimer = null;
/** The model that is being loaded without any text, whose failure no summary will report. */
let preloadingModel = null;
let preloadErrorNotice = null;

export const getPrimaryModel = () => store.model ?? models.default;

const isAnyRequestPending = () =>
  [primary, secondary].some(({ view }) => view.status === "pending") || isGrouping() || isDigestWorking();

export async function initModels() {
  // A model may have been trained, or the server restarted, while the window had no focus.
  addEventListener("focus", () => refreshStatus({ withCatalog: true }));
  await refreshStatus();
  // The first paste then finds the model loaded. A Runner that holds another model is not disturbed.
  if (models.status?.state === "idle" && store.articles.length === 0) await preloadModel(getPrimaryModel());
}

/** Poll the status for as long as a request is pending. */
export function updateStatusPolling() {
  if (isAnyRequestPending() && !document.hidden) scheduleStatusPoll();
}

/**
 * Return `{state, progress, device}` of the chosen model. The Runner's status counts only if it concerns that model,
 * and a summary that is on the page outranks it.
 */
export function getPrimaryModelStatus() {
  const { status, error } = primary.view;
  if (!models.status || error?.status === 0) return { state: "offline" };
  const runnerStatus = models.status.model === getPrimaryModel() ? models.status : { state: "idle" };
  if (status === "ready") return { state: "ready", device: devicesByModel.get(getPrimaryModel()) };
  if (error?.status === 503) return { state: "failed" };
  if (status === "pending" && ["idle", "failed"].includes(runnerStatus.state)) return { state: "queued" };
  return runnerStatus;
}

/** Start loading `model` before there is any text for it. */
export async function preloadModel(model) {
  preloadErrorNotice?.remove();
  try {
    await requestApi("/api/load", { json: { model } });
    preloadingModel = model;
    scheduleStatusPoll();
  } catch (error) {
    reportPreloadFailure(model, error);
  }
}

function scheduleStatusPoll(delay = POLL_MILLISECONDS) {
  pollTimer ??= setTimeout(() => {
    pollTimer = null;
    refreshStatus();
  }, delay);
}

function reportPreloadFailure(model, error) {
  preloadErrorNotice = showError(error, { title: t("model.failed", { model }), onRetry: () => preloadModel(model) });
}

function checkPreload(status) {
  if (isAnyRequestPending()) preloadingModel = null;
  if (status.model !== preloadingModel || PREPARING_STATES.includes(status.state)) return;
  if (status.state === "failed") reportPreloadFailure(status.model, new ApiError(status, 503));
  preloadingModel = null;
}

async function refreshStatus({ withCatalog = !models.status } = {}) {
  try {
    const [status, catalog] = await Promise.all([requestApi("/api/status"), withCatalog && requestApi("/api/models")]);
    models.status = status;
    if (["ready", "busy"].includes(status.state)) devicesByModel.set(status.model, status.device);
    if (catalog) applyCatalog(catalog);
    if (preloadingModel) checkPreload(status);
  } catch {
    models.status = null;
  }
  if (!models.status) scheduleStatusPoll(RECONNECT_MILLISECONDS);
  else if (preloadingModel || [...PREPARING_STATES, "busy"].includes(models.status.state)) scheduleStatusPoll();
  notifyChange();
}

function applyCatalog(catalog) {
  models.list = catalog.models;
  models.default = catalog.default;
  for (const setting of ["model", "secondModel"]) {
    if (store[setting] && !models.list.some(({ name }) => name === store[setting])) updateSettings({ [setting]: null });
  }
}
