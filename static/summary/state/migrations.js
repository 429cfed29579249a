// Migrations of the stored records. Each changes a Map of all records in place.
//
// Format 1: `article:ID`, and one record for each setting.
// Format 2: `article:ID` has an `eventId`, which is null until the article is grouped. `event:ID` holds an event's
// title, length, focus and language. `import:ID` is a link that has not been read yet. The other keys are settings.

const FORMAT_1_LENGTH_KEYS = ["unit", "sentences", "words", "characters", "percent", "threshold"];

/** All articles become one event, which takes over the length, the focus and the language. */
function migrateToFormat2(records) {
  function extractSettings(keys) {
    const entries = keys.filter((key) => records.has(key)).map((key) => [key, records.get(key)]);
    for (const key of keys) records.delete(key);
    return Object.fromEntries(entries);
  }

  const length = extractSettings(FORMAT_1_LENGTH_KEYS);
  const event = { id: "format-1", length, ...extractSettings(["focus", "lang"]) };
  records.set("defaultLength", length);
  for (const [key, article] of [...records].filter(([key]) => key.startsWith("article:"))) {
    records.set(key, { ...article, eventId: event.id });
    records.set(`event:${event.id}`, event);
  }
}

/** The migration at index N turns format N + 1 into format N + 2. */
export const MIGRATIONS = [migrateToFormat2];
