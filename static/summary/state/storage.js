// Key-value records in IndexedDB. Each write is broadcast to the other tabs.

import { MIGRATIONS } from "./migrations.js";

const DATABASE_NAME = "perex.desk";
const STORE_NAME = "records";
const FORMAT_VERSION = MIGRATIONS.length + 1;

// A tab that still runs an earlier release must not receive records of a later format.
const channel = new BroadcastChannel(`${DATABASE_NAME}.${FORMAT_VERSION}`);
let database;

const awaitRequest = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/**
 * Open the database, migrate it if needed, and return all records as `[key, value]` pairs.
 * `onBlocked` is called if a tab of an earlier release has it open; the call then waits until that tab closes.
 */
export async function openStorage(onBlocked) {
  const request = indexedDB.open(DATABASE_NAME, FORMAT_VERSION);
  request.onblocked = onBlocked;
  request.onupgradeneeded = ({ oldVersion }) => {
    if (oldVersion === 0) request.result.createObjectStore(STORE_NAME);
    else migrateRecords(request.transaction, oldVersion);
  };
  database = await awaitRequest(request);
  database.onversionchange = () => {
    database.close();
    location.reload();
  };
  return readRecords(database.transaction(STORE_NAME).objectStore(STORE_NAME));
}

async function readRecords(objectStore) {
  const [keys, values] = await Promise.all([
    awaitRequest(objectStore.getAllKeys()),
    awaitRequest(objectStore.getAll()),
  ]);
  return keys.map((key, index) => [key, values[index]]);
}

/** Runs in the upgrade `transaction`, so that a failure leaves the records of `oldVersion` untouched. */
async function migrateRecords(transaction, oldVersion) {
  try {
    const objectStore = transaction.objectStore(STORE_NAME);
    const records = new Map(await readRecords(objectStore));
    for (const migrate of MIGRATIONS.slice(oldVersion - 1)) migrate(records);
    objectStore.clear();
    for (const [key, value] of records) objectStore.put(value, key);
  } catch {
    transaction.abort();
  }
}

/** Write `[key, value]` pairs in one transaction. A value of undefined deletes its record. */
export function writeRecords(records) {
  channel.postMessage(records);
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(STORE_NAME, "readwrite");
    const objectStore = transaction.objectStore(STORE_NAME);
    for (const [key, value] of records) {
      if (value === undefined) objectStore.delete(key);
      else objectStore.put(value, key);
    }
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
    transaction.commit();
  });
}

export function onOtherTabWrite(listener) {
  channel.onmessage = (event) => listener(event.data);
}
