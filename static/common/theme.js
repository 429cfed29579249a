// A classic script in <head>, so that a chosen theme applies before the first paint.
document.documentElement.dataset.theme = localStorage.getItem("perex.theme") ?? "system";
