// Changes on their way to the gradebook. Each is put in the browser's storage first, and leaves
// when the server has it. In an assistant's file they stay, and are what goes back.

const setup = JSON.parse(document.getElementById("setup").textContent);
const isServed = !setup.contents;
const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

// What the browser will not store is kept until the tab closes.
const unstored = new Map();
const storage = {
  attempt(action) {
    try {
      return action();
    } catch {
      return null;
    }
  },
  get(name) {
    return (
      unstored.get(name) ?? this.attempt(() => JSON.parse(localStorage[`${setup.id} ${name}`]))
    );
  },
  set(name, value) {
    const isStored = this.attempt(
      () => (localStorage[`${setup.id} ${name}`] = JSON.stringify(value)),
    );
    isStored ? unstored.delete(name) : unstored.set(name, value);
  },
  remove(name) {
    unstored.delete(name);
    this.attempt(() => localStorage.removeItem(`${setup.id} ${name}`));
  },
  names() {
    const own = (this.attempt(() => Object.keys(localStorage)) ?? []).filter((name) =>
      name.startsWith(setup.id),
    );
    return [
      ...new Set([...own.map((name) => name.slice(setup.id.length + 1)), ...unstored.keys()]),
    ];
  },
};

// A tab that outlived its server takes up the token of the tab that the next one opened.
if (isServed) storage.set("token", new URLSearchParams(location.search).get("token"));

async function ask(request, body = null) {
  const options = {
    method: "POST",
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  };
  const response = await fetch(`/${request}?token=${storage.get("token")}`, options).catch(() => {
    throw new Error(
      `The server does not answer. Run “regressionlab mark ${setup.assignment}” again.`,
    );
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()).result;
}

const outbox = {
  sitting: randomName(),
  latest: 0, // the number of the last change made here
  trouble: "",
  sending: null,
  retry: null,
  isBehind: false, // the gradebook holds something that the page has not seen

  nameOf: (key, student) => `change ${JSON.stringify([key, student])}`,
  find(key, student) {
    return storage.get(this.nameOf(key, student));
  },
  all() {
    const names = storage.names().filter((name) => name.startsWith("change "));
    return names.map((name) => storage.get(name)).filter(Boolean);
  },
  keep(change) {
    storage.set(this.nameOf(change.key, change.student), change);
  },
  put({ key, points }, row) {
    const { student, version, stamp, mark } = row;
    this.latest = Math.max(Date.now(), this.latest + 1, (this.find(key, student)?.number ?? 0) + 1);
    const sitting = row.sitting ?? this.sitting;
    this.keep({ ...mark, key, points, student, version, stamp, sitting, number: this.latest });
  },

  // Resolves when there is nothing left to send, or sending has failed and will be tried again.
  send() {
    if (isServed) this.sending ??= this.drain().finally(() => (this.sending = null));
    return this.sending;
  },
  async drain() {
    clearTimeout(this.retry);
    let heldBack = 0;
    try {
      for (let changes; (changes = this.all().slice(0, 25)).length; ) {
        const outcomes = await ask("save", changes);
        heldBack += outcomes.filter((outcome) => !["saved", "known"].includes(outcome)).length;
        this.isBehind ||= outcomes.some((outcome) => outcome !== "saved");
        for (const { key, student, number } of changes) {
          const hasChangedSince = this.find(key, student)?.number !== number;
          if (!hasChangedSince) storage.remove(this.nameOf(key, student));
        }
      }
      this.trouble = "";
    } catch (error) {
      this.trouble = error.message;
      this.retry = setTimeout(() => this.send(), 1500);
    }
    queueMicrotask(() => afterSending(heldBack));
  },

  download() {
    const changes = this.all();
    const text = JSON.stringify(
      { assignment: setup.assignment, marker: setup.marker, changes },
      null,
      1,
    );
    saveFile(
      new Blob([text], { type: "application/json" }),
      `${setup.assignment}-${setup.marker}-marks.json`,
    );
    storage.set("downloaded", Math.max(0, ...changes.map((change) => change.number)));
  },
  unsaved() {
    const downloaded = isServed ? 0 : (storage.get("downloaded") ?? 0);
    return this.all().filter((change) => change.number > downloaded).length;
  },
};

function saveFile(blob, name) {
  Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  }).click();
}
