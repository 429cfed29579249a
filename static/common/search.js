// Matching typed search terms, ignoring case and diacritics.

export const normalizeForSearch = (text) => text.normalize("NFD").replaceAll(/\p{M}/gu, "").toLowerCase();

export const parseSearchTerms = (query) => normalizeForSearch(query).split(/\s+/).filter(Boolean);
