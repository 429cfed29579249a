// Writing to the clipboard.

/** Copy the text that `textPromise` resolves to, as each of `mediaTypes`. Throws DOMException if refused. */
export async function writeClipboard(textPromise, mediaTypes) {
  if (navigator.clipboard) {
    // Safari allows the write only within the click, so it is given the text as a promise.
    const blobs = mediaTypes.map((type) => [type, textPromise.then((text) => new Blob([text], { type }))]);
    await Promise.all([textPromise, navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))])]);
    return;
  }
  // navigator.clipboard is undefined on a page that is served over plain HTTP.
  const text = await textPromise;
  document.oncopy = (event) => {
    for (const type of mediaTypes) event.clipboardData.setData(type, text);
    event.preventDefault();
  };
  const wasCopied = document.execCommand("copy");
  document.oncopy = null;
  if (!wasCopied) throw new DOMException();
}
