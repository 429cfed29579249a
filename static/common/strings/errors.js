// The message for each error code. `{name}` stands for a parameter, and `{name:megabytes}` for one in bytes.
// `isTransient` marks a 4xx cause that can go away by itself, for which the page offers a retry.

/** Errors that the page raises itself. */
export const PAGE_ERRORS = {
  server_offline: {
    en: "perex is not answering. Check that it is still running, or start it again with ./run.sh.",
    cs: "perex neodpovídá. Ověřte, že stále běží, nebo ho spusťte znovu příkazem ./run.sh.",
  },
  unreadable_response: {
    en: "perex gave an answer that this page can’t read (status {status}). Try again.",
    cs: "perex poslal odpověď, které stránka nerozumí (stav {status}). Zkuste to znovu.",
  },
};

export default {
  ...PAGE_ERRORS,

  // The server
  invalid_input: {
    en: "Some of the values are not valid: {fields}. Correct them and try again.",
    cs: "Některé hodnoty nejsou platné: {fields}. Opravte je a zkuste to znovu.",
  },
  backlog_full: {
    en: "Too many requests are waiting. Try again in {retry_seconds} s.",
    cs: "Čeká příliš mnoho požadavků. Zkuste to znovu za {retry_seconds} s.",
  },
  too_many_large_requests: {
    en: "Too many large requests are being read. Try again in {retry_seconds} s.",
    cs: "Zpracovává se příliš mnoho velkých požadavků. Zkuste to znovu za {retry_seconds} s.",
  },
  rate_limited: {
    en: "Too many requests came at once. Try again in {retry_seconds} s.",
    cs: "Přišlo příliš mnoho požadavků najednou. Zkuste to znovu za {retry_seconds} s.",
  },
  cancelled: {
    en: "The request was cancelled.",
    cs: "Požadavek byl zrušen.",
  },
  shutting_down: {
    en: "perex is stopping. Start it again and repeat the request.",
    cs: "perex se ukončuje. Spusťte ho znovu a požadavek zopakujte.",
  },
  disk_full: {
    en: "The disk is full. Free some space and try again.",
    cs: "Disk je plný. Uvolněte místo a zkuste to znovu.",
  },
  out_of_memory: {
    en: "perex ran out of memory. Close other programs or send less.",
    cs: "Došla paměť. Zavřete jiné programy, nebo pošlete méně textu.",
  },
  request_too_large: {
    en: "That is more than {max_megabytes} MB. Send less at a time.",
    cs: "To je víc než {max_megabytes} MB. Posílejte text po částech.",
  },
  too_many_json_values: {
    en: "The request has more than {max_values} values. Send less at a time.",
    cs: "Požadavek má víc než {max_values} hodnot. Posílejte ho po částech.",
  },
  token_required: {
    en: "This perex needs its access token. Open the address that it printed when it started.",
    cs: "Tento perex vyžaduje přístupový token. Otevřete adresu, kterou vypsal při spuštění.",
  },
  stories_owner_only: {
    en: "Stories are private to the user who started perex. Open the address that it printed when it started.",
    cs: "Sledované události vidí jen uživatel, který perex spustil. Otevřete adresu, kterou vypsal při spuštění.",
  },
  host_not_allowed: {
    en: "perex does not answer to the name {host}. Open the address that it printed when it started.",
    cs: "perex na jméno {host} neodpovídá. Otevřete adresu, kterou vypsal při spuštění.",
  },
  cross_origin_request: {
    en: "Another web page may not use perex. Open the address that it printed when it started.",
    cs: "Cizí stránka nesmí perex používat. Otevřete adresu, kterou vypsal při spuštění.",
  },
  internal_error: {
    en: "perex failed unexpectedly. Try again; the server’s log says where.",
    cs: "perex nečekaně selhal. Zkuste to znovu; podrobnosti jsou v protokolu serveru.",
  },

  // Models
  model_not_found: {
    en: "There is no model called {model}. Choose another.",
    cs: "Model {model} neexistuje. Vyberte jiný.",
  },
  not_a_summary_model: {
    en: "The model {model} does not write summaries. Choose another.",
    cs: "Model {model} netvoří shrnutí. Vyberte jiný.",
  },
  model_untrained: {
    en: "The model {model} has to be trained first: perex train {model}",
    cs: "Model {model} je třeba nejprve natrénovat: perex train {model}",
  },
  model_config_invalid: {
    en: "The model’s settings in {path} can’t be used. Correct the file or remove it.",
    cs: "Nastavení modelu v {path} nelze použít. Soubor opravte, nebo odstraňte.",
  },
  weights_unusable: {
    en: "The weights of {model} can’t be used. Restore {path}, or train the model again.",
    cs: "Váhy modelu {model} nelze použít. Obnovte {path}, nebo model znovu natrénujte.",
  },
  model_out_of_memory: {
    en: "The model {model} ran out of memory. Close other programs, give it less text or choose a smaller model.",
    cs: "Modelu {model} došla paměť. Zavřete jiné programy, dejte mu méně textu, nebo vyberte menší model.",
  },
  device_out_of_memory: {
    en: "The graphics card ran out of memory. Close other programs, or set PEREX_DEVICE=cpu.",
    cs: "Grafické kartě došla paměť. Zavřete jiné programy, nebo nastavte PEREX_DEVICE=cpu.",
  },
  model_crashed: {
    en: "The model {model} crashed, perhaps for lack of memory. Close other programs, give it less text or choose a smaller model.",
    cs: "Model {model} spadl, možná pro nedostatek paměti. Zavřete jiné programy, dejte mu méně textu, nebo vyberte menší model.",
  },
  model_timeout: {
    en: "The model {model} took too long. Give it less text or choose another.",
    cs: "Model {model} pracoval příliš dlouho. Dejte mu méně textu, nebo vyberte jiný.",
  },
  model_load_timeout: {
    en: "The model {model} stopped loading. Try again.",
    cs: "Načítání modelu {model} uvázlo. Zkuste to znovu.",
  },
  model_failed: {
    en: "The model {model} failed on this text. Try another model.",
    cs: "Model {model} na tomto textu selhal. Zkuste jiný.",
  },
  model_output_mismatch: {
    en: "The model gave an incomplete result. Try another model.",
    cs: "Model vrátil neúplný výsledek. Zkuste jiný.",
  },
  model_load_failed: {
    en: "The model {model} could not be loaded. Its settings or weights may be damaged.",
    cs: "Model {model} nelze načíst. Jeho nastavení nebo váhy mohou být poškozené.",
  },
  runner_start_failed: {
    en: "The model could not be started. Close other programs and try again.",
    cs: "Model se nepodařilo spustit. Zavřete jiné programy a zkuste to znovu.",
  },
  device_invalid: {
    en: "“{device}” is not a device. Put auto, cpu, cuda or mps in target_device.txt or PEREX_DEVICE.",
    cs: "„{device}“ není zařízení. Do target_device.txt nebo PEREX_DEVICE napište auto, cpu, cuda či mps.",
  },
  device_unavailable: {
    en: "The device {device} is not available. Put auto or cpu in target_device.txt or PEREX_DEVICE.",
    cs: "Zařízení {device} není k dispozici. Do target_device.txt nebo PEREX_DEVICE napište auto či cpu.",
  },
  download_failed: {
    en: "{repository} could not be downloaded. Check the connection and try again, or choose the model “fast”, which needs no download.",
    cs: "{repository} se nepodařilo stáhnout. Zkontrolujte připojení a zkuste to znovu, nebo vyberte model „fast“, který nic nestahuje.",
  },
  download_refused: {
    en: "The model hub has no {repository}, or refuses it. Choose another model.",
    cs: "Úložiště modelů {repository} nemá, nebo ho odmítá vydat. Vyberte jiný model.",
  },
  download_damaged: {
    en: "The download of {repository} was damaged and is removed. Try again.",
    cs: "Stažený model {repository} byl poškozený a je odstraněn. Zkuste to znovu.",
  },
  encoder_not_found: {
    en: "The encoder {source} is missing. Choose another model.",
    cs: "Enkodér {source} chybí. Vyberte jiný model.",
  },
  encoder_incomplete: {
    en: "The encoder {source} lacks some of its files. Choose another model.",
    cs: "Enkodéru {source} chybí část souborů. Vyberte jiný model.",
  },
  encoder_unreadable: {
    en: "The encoder {source} can’t be loaded. Choose another model.",
    cs: "Enkodér {source} nelze načíst. Vyberte jiný model.",
  },
  conversion_damaged: {
    en: "The converted copy of the model was damaged and is removed. Try again.",
    cs: "Převedená kopie modelu byla poškozená a je odstraněna. Zkuste to znovu.",
  },
  cache_unwritable: {
    en: "perex can’t write to {path}. Free some space and try again.",
    cs: "perex nemůže zapisovat do {path}. Uvolněte místo a zkuste to znovu.",
  },

  // Summaries
  no_text: {
    en: "There is no text to summarise. Paste an article, or open a file that holds one.",
    cs: "Není co shrnout. Vložte článek, nebo otevřete soubor, který ho obsahuje.",
  },
  too_many_characters: {
    en: "The text has {count} characters, and the limit is {limit}. Summarise it in parts.",
    cs: "Text má {count} znaků a limit je {limit}. Shrňte ho po částech.",
  },
  digest_too_long: {
    en: "The articles have {count} characters, and a digest takes {limit}. Delete some events first.",
    cs: "Články mají {count} znaků a přehled zvládne {limit}. Nejprve některé události smažte.",
  },
  too_many_sentences: {
    en: "The text has over {limit} sentences. Summarise it in parts.",
    cs: "Text má přes {limit} vět. Shrňte ho po částech.",
  },
  too_many_sentences_to_cluster: {
    en: "This model takes at most {limit} sentences, and the text has {count}. Choose another model.",
    cs: "Tento model zvládne nejvýše {limit} vět a text jich má {count}. Vyberte jiný model.",
  },
  pinned_and_struck: {
    en: "A sentence is both pinned and struck out. Take one of the two back.",
    cs: "Jedna věta je zároveň připnutá i škrtnutá. Jednu z úprav zrušte.",
  },
  all_sentences_struck: {
    en: "Every sentence is struck out. Put at least one back.",
    cs: "Všechny věty jsou škrtnuté. Vraťte alespoň jednu.",
  },
  unknown_sentence: {
    en: "An edit no longer matches a sentence. Reload the page.",
    cs: "Některá úprava už neodpovídá žádné větě. Obnovte stránku.",
  },
  unknown_language: {
    en: "perex does not know this language. Choose another, or have it detected.",
    cs: "Tento jazyk perex nezná. Vyberte jiný, nebo ho nechte rozpoznat.",
  },
  article_empty: {
    en: "The article has no text.",
    cs: "Článek neobsahuje žádný text.",
  },
  article_too_long: {
    en: "The article is over {limit} characters long. Add it in parts.",
    cs: "Článek má přes {limit} znaků. Přidejte ho po částech.",
  },

  // Files
  file_empty: {
    en: "The file holds no text.",
    cs: "Soubor neobsahuje žádný text.",
  },
  file_damaged: {
    en: "The file is damaged. Download or save it again.",
    cs: "Soubor je poškozený. Stáhněte nebo uložte ho znovu.",
  },
  file_encrypted: {
    en: "The file is locked with a password. Open it, save an unlocked copy and use that.",
    cs: "Soubor je chráněn heslem. Otevřete ho, uložte odemčenou kopii a použijte ji.",
  },
  file_format_unsupported: {
    en: "perex can’t read this format ({format}). Save the file as .docx, PDF or plain text.",
    cs: "Tento formát ({format}) perex nečte. Uložte soubor jako .docx, PDF nebo prostý text.",
  },
  file_type_mismatch: {
    en: "The file’s content does not match its extension. Download it again, or rename it if it is text.",
    cs: "Obsah souboru neodpovídá příponě. Stáhněte ho znovu, nebo ho přejmenujte, pokud jde o text.",
  },
  file_is_image: {
    en: "This is a picture. Run text recognition (OCR) on it first, or paste the text.",
    cs: "Toto je obrázek. Nejprve v něm nechte rozpoznat text (OCR), nebo text vložte.",
  },
  file_is_feed: {
    en: "This is a feed, not an article. Add it to a story, or open one of its articles.",
    cs: "Toto je kanál, ne článek. Přidejte ho ke sledované události, nebo otevřete některý jeho článek.",
  },
  file_too_large: {
    en: "The file is too large. Split it up.",
    cs: "Soubor je příliš velký. Rozdělte ho.",
  },
  file_text_too_long: {
    en: "The file has over {limit} characters. Split it up.",
    cs: "Soubor má přes {limit} znaků. Rozdělte ho.",
  },
  file_too_complex: {
    en: "The file is too complex to read. Paste its text instead.",
    cs: "Soubor je příliš složitý. Vložte raději jeho text.",
  },
  file_has_no_articles: {
    en: "The file has no articles in it. Check that it was saved in full.",
    cs: "V souboru nejsou žádné články. Ověřte, že se uložil celý.",
  },
  too_many_articles: {
    en: "There are too many articles. Add them in parts.",
    cs: "Článků je příliš mnoho. Přidejte je po částech.",
  },
  ambiguous_date: {
    en: "The date {value} can mean two days. Write it as 2027-01-31.",
    cs: "Datum {value} může znamenat dva různé dny. Zapište ho ve tvaru 2027-01-31.",
  },
  file_has_many_articles: {
    en: "There are {count} articles in this. Save it as a file and add that.",
    cs: "Je v tom více článků ({count}). Uložte obsah jako soubor a přidejte ten.",
  },
  file_encoding_mismatch: {
    en: "The text is not in the encoding that it declares. Save it again as UTF-8.",
    cs: "Text není v kódování, které uvádí. Uložte ho znovu v UTF-8.",
  },
  table_has_no_text_column: {
    en: "The table has no column headed “text”. Give the articles’ column that header.",
    cs: "Tabulka nemá sloupec nadepsaný „text“. Nadepište tak sloupec s články.",
  },
  table_malformed: {
    en: "Row {row} of the table has a stray quotation mark or separator. Export it again.",
    cs: "Na řádku {row} tabulky přebývá uvozovka nebo oddělovač. Exportujte ji znovu.",
  },
  page_needs_browser: {
    en: "The page shows its article only to a browser. Open it in one and paste the text.",
    cs: "Stránka ukáže článek jen prohlížeči. Otevřete ji v něm a vložte text.",
  },
  page_is_teaser: {
    en: "The page has a paywall, and this looks like only its opening. Sign in and paste the article.",
    cs: "Stránka je placená a toto je zřejmě jen začátek článku. Přihlaste se a vložte celý text.",
  },
  page_is_partial: {
    en: "The article has several pages, and only this one was read. Add the others.",
    cs: "Článek má více stran a načetla se jen tato. Přidejte ostatní.",
  },
  embargo: {
    en: "Under embargo: {notice}",
    cs: "Embargo: {notice}",
  },
  wire_withdrawn: {
    en: "The agency has withdrawn this item. Do not use it.",
    cs: "Agentura tuto zprávu stáhla. Nepoužívejte ji.",
  },
  attachment_unread: {
    en: "The attachment {name} could not be read.",
    cs: "Přílohu {name} se nepodařilo přečíst.",
  },
  pdf_scanned: {
    en: "The PDF is a scan with no text in it. Run text recognition (OCR) on it first, or paste the text.",
    cs: "PDF je sken bez textu. Nejprve v něm nechte rozpoznat text (OCR), nebo text vložte.",
  },
  pdf_too_many_pages: {
    en: "The PDF has too many pages. Split it up.",
    cs: "PDF má příliš mnoho stran. Rozdělte ho.",
  },
  record_not_object: {
    en: "A record in the file is not an article. Each must be a JSON object with a text.",
    cs: "Některý záznam v souboru není článek. Každý musí být objekt JSON s textem.",
  },
  invalid_json: {
    en: "The file is not valid JSON. Correct it, or save it again.",
    cs: "Soubor není platný JSON. Opravte ho, nebo uložte znovu.",
  },
  invalid_date: {
    en: "A date in the file is unclear. Write dates as 2027-01-31.",
    cs: "Některé datum v souboru je nejasné. Pište data ve tvaru 2027-01-31.",
  },

  // Links
  invalid_url: {
    en: "This is not a valid link. Copy it again in full.",
    cs: "Toto není platný odkaz. Zkopírujte ho znovu celý.",
  },
  url_too_long: {
    en: "The link is over {limit} characters long.",
    cs: "Odkaz má přes {limit} znaků.",
  },
  unsupported_url_scheme: {
    en: "A link has to start with http:// or https://.",
    cs: "Odkaz musí začínat http:// nebo https://.",
  },
  url_has_credentials: {
    en: "The link holds a user name or password. Remove them, or paste the text.",
    cs: "Odkaz obsahuje jméno nebo heslo. Odstraňte je, nebo vložte text.",
  },
  private_address: {
    en: "{host} is a private address, which this perex may not open. Paste the text instead.",
    cs: "{host} je neveřejná adresa, kterou tento perex nesmí otevřít. Vložte raději text.",
  },
  host_not_found: {
    en: "{host} was not found. Check the link and the connection.",
    cs: "Server {host} nebyl nalezen. Zkontrolujte odkaz a připojení.",
    isTransient: true,
  },
  host_unreachable: {
    en: "{host} can’t be reached. Check the connection and try again.",
    cs: "Se serverem {host} se nelze spojit. Zkontrolujte připojení a zkuste to znovu.",
    isTransient: true,
  },
  fetch_timeout: {
    en: "{host} did not answer within {limit} s. Try again, or paste the text.",
    cs: "Server {host} neodpověděl do {limit} s. Zkuste to znovu, nebo vložte text.",
    isTransient: true,
  },
  response_malformed: {
    en: "{host} sent a broken answer. Try again, or paste the text.",
    cs: "Server {host} poslal vadnou odpověď. Zkuste to znovu, nebo vložte text.",
    isTransient: true,
  },
  response_too_large: {
    en: "The page is over {limit:megabytes}. Paste its text instead.",
    cs: "Stránka má přes {limit:megabytes}. Vložte raději její text.",
  },
  certificate_untrusted: {
    en: "The certificate of {host} is not trusted. Check the link in a browser.",
    cs: "Certifikát serveru {host} není důvěryhodný. Ověřte odkaz v prohlížeči.",
  },
  proxy_invalid: {
    en: "The proxy setting of this computer is not valid. Correct it and start perex again.",
    cs: "Nastavení proxy v tomto počítači je neplatné. Opravte ho a spusťte perex znovu.",
  },
  proxy_refused: {
    en: "The proxy refused to open {host}.",
    cs: "Proxy odmítla otevřít {host}.",
    isTransient: true,
  },
  too_many_redirects: {
    en: "The link redirects more than {limit} times. Open it in a browser and paste the text.",
    cs: "Odkaz přesměrovává víc než {limit}krát. Otevřete ho v prohlížeči a vložte text.",
  },
  robots_disallowed: {
    en: "{host} does not allow programs to read this page. Open it in a browser and paste the text.",
    cs: "{host} programům čtení této stránky nedovoluje. Otevřete ji v prohlížeči a vložte text.",
  },
  access_denied: {
    en: "{host} refused access (error {status}). Open the page in a browser and paste the text.",
    cs: "Server {host} odepřel přístup (chyba {status}). Otevřete stránku v prohlížeči a vložte text.",
  },
  resource_gone: {
    en: "{host} has removed this link for good (error {status}). Look for its new address.",
    cs: "Server {host} tento odkaz natrvalo zrušil (chyba {status}). Najděte novou adresu.",
  },
  host_rate_limited: {
    en: "{host} asks for fewer requests (error {status}). Try again later.",
    cs: "Server {host} žádá méně požadavků (chyba {status}). Zkuste to později.",
    isTransient: true,
  },
  http_status: {
    en: "{host} answered with error {status}. Check the link in a browser.",
    cs: "Server {host} odpověděl chybou {status}. Ověřte odkaz v prohlížeči.",
    isTransient: true,
  },
  page_has_no_article: {
    en: "No article was found on the page. Open it in a browser and paste the text.",
    cs: "Na stránce se nenašel žádný článek. Otevřete ji v prohlížeči a vložte text.",
  },

  // Stories
  story_not_found: {
    en: "There is no such story. It may have been deleted.",
    cs: "Taková událost neexistuje. Možná byla smazána.",
  },
  article_not_found: {
    en: "There is no such article. It may have been deleted.",
    cs: "Takový článek neexistuje. Možná byl smazán.",
  },
  feed_not_found: {
    en: "There is no such feed. It may have been removed.",
    cs: "Takový kanál neexistuje. Možná byl odebrán.",
  },
  too_many_stories: {
    en: "perex follows up to {limit} stories. Delete one first.",
    cs: "perex sleduje nejvýše {limit} událostí. Nejprve některou smažte.",
  },
  too_many_feeds: {
    en: "A story can have {limit} feeds. Remove one first.",
    cs: "Událost může mít nejvýše {limit} kanálů. Nejprve některý odeberte.",
  },
  empty_query: {
    en: "Name the event in a few words, such as: Ostrava train crash.",
    cs: "Pojmenujte událost několika slovy, například: srážka vlaků Ostrava.",
  },
  invalid_feed_url: {
    en: "A feed’s link starts with http:// or https://. Copy it again in full.",
    cs: "Odkaz na kanál začíná http:// nebo https://. Zkopírujte ho znovu celý.",
  },
  not_a_feed: {
    en: "This is not a feed. Look for the feed’s own link on the site.",
    cs: "Toto není kanál. Odkaz na kanál hledejte na stránkách média.",
  },
  feed_malformed: {
    en: "The feed is malformed or cut short, and can’t be read.",
    cs: "Kanál je poškozený nebo neúplný a nelze ho přečíst.",
  },
  story_without_updates: {
    en: "The story has no updates to summarise yet. Add an article about it first.",
    cs: "Událost zatím nemá žádné novinky. Nejprve k ní přidejte článek.",
  },
  stories_format_too_new: {
    en: "The stories in {path} were saved by a newer perex. Update perex to open them.",
    cs: "Události v {path} uložil novější perex. Otevřete je po aktualizaci.",
  },
  stories_locked: {
    en: "Another program, such as a backup, holds {path}. Nothing is lost: try again when it has finished.",
    cs: "Soubor {path} drží jiný program, například zálohování. Nic se neztratilo: zkuste to, až skončí.",
    isTransient: true,
  },
  stories_file_empty: {
    en: "{path} is empty (0 bytes), so its stories are missing. Restore it from a backup, or delete it to start afresh.",
    cs: "Soubor {path} je prázdný (0 bajtů), takže v něm události chybějí. Obnovte ho ze zálohy, nebo ho smažte a začněte znovu.",
  },
  story_failed: {
    en: "perex failed on this story, and will try again. The server’s log says where.",
    cs: "perex u této události selhal a zkusí to znovu. Podrobnosti jsou v protokolu serveru.",
  },
  feed_failed: {
    en: "perex could not take in the feed’s entries, and will try again.",
    cs: "perex nedokázal položky kanálu převzít a zkusí to znovu.",
  },
  stories_unreadable: {
    en: "The stories in {path} can’t be read or saved. Check the disk and the file’s permissions. If it is damaged, restore it from a backup or move it away.",
    cs: "Události v {path} nelze číst ani ukládat. Zkontrolujte disk a oprávnění k souboru. Je-li poškozený, obnovte ho ze zálohy, nebo ho přesuňte jinam.",
  },
};
