// A length is `{unit, revise}` with one amount for each unit, so that a change of unit forgets nothing.

export const DEFAULT_LENGTH = {
  unit: "auto",
  revise: false,
  sentences: 3,
  words: 100,
  characters: 300,
  percent: 20,
  threshold: 0.3,
};

export const PRESETS = {
  auto: { unit: "auto", revise: false },
  standfirst: { unit: "characters", characters: 300, revise: true },
  brief: { unit: "sentences", sentences: 3, revise: true },
  briefing: { unit: "words", words: 100, revise: true },
};

/** Return the name of the preset with the unit and amount of `length`, or undefined. */
export const findPreset = (length) =>
  Object.keys(PRESETS).find(
    (name) => PRESETS[name].unit === length.unit && PRESETS[name][length.unit] === length[length.unit],
  );

/** Return the fields of a summary request for `length`. */
export const buildLengthOptions = ({ unit, revise, ...amounts }) => ({
  ...(unit === "auto" ? { threshold: "auto" } : { [unit]: amounts[unit] }),
  ...(revise && { revise }),
});
