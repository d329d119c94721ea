// What is being marked. A row is one student's answer to a question. A card is the rows that are
// marked together: the same answer, or the same fault in code, with the same mark so far.

const state = {
  questions: [],
  ungraded: 0,
  question: null,
  drawn: null, // the question whose prompt and items are on screen
  unloadable: null, // the card whose failure to load is on screen
  hasTyped: false, // since coming to the comment
  place: 0, // among the question's cards; one past the last is its summary
  wasOpen: false, // whether this card was still to do when the marker came to it
  apart: new Map(), // for each group that has been broken up, the field of a row that parts it
  showsNames: false,
  showsOthers: false,
  turns: 0, // quarter turns of the pictures on this card
};
// A score counts from "zero", from "full" marks, or from "full to deduct" if it has only deductions.
const NO_SCORE = { items: [], adjustment: null, start: "zero" };
const NO_MARK = { ...NO_SCORE, bonus: 0, comment: "" };
const currentCard = () => state.question?.cards[state.place];
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const worthOf = (items) => sum(items.map((item) => item.worth));
const has = (mark, item) => mark.items.some(({ id }) => id === item.id);

function grouped(things, keyOf) {
  const groups = new Map();
  for (const thing of things) {
    const key = keyOf(thing);
    groups.has(key) ? groups.get(key).push(thing) : groups.set(key, [thing]);
  }
  return [...groups.values()];
}

// A mark from earlier, with its items as the rubric has them now.
function repriced(question, mark) {
  const now = (item) => question.items.find(({ id }) => id === item.id) ?? item;
  const items = mark.items.map(now).map(({ id, text, worth }) => ({ id, text, worth }));
  const { adjustment, start, bonus, comment } = mark;
  return { items, adjustment, start, bonus, comment };
}

const hasScore = (mark) => mark.items.length > 0 || mark.adjustment !== null || mark.start !== "zero";

// The server works out the mark that counts. This shows it without waiting for a reply.
function totalOf(points, { items, adjustment, start }) {
  const deductions = items.filter((item) => item.worth < 0);
  return (start === "zero" ? worthOf(items) : points + worthOf(deductions)) + (adjustment ?? 0);
}

function scoreOf(question, mark) {
  if (!hasScore(mark)) return null;
  return Math.min(Math.max(totalOf(question.points, mark), 0), question.points);
}

// With the automatic mark, a bonus, and a score past the points that the formgrader gave.
function finalScore(question, { mark, auto }) {
  const isTyped = !mark.items.length && mark.start === "zero";
  return ((isTyped ? mark.adjustment : scoreOf(question, mark)) ?? auto) + mark.bonus;
}

const isMarked = (row) => hasScore(row.mark);
const offersOf = (row) => row.offers.filter(({ serial }) => !row.mark.settled.includes(serial));
const waits = (row) =>
  offersOf(row).length > 0 || row.mark.isStale || (!isMarked(row) && row.auto === null);
const isOpen = (question, [row]) =>
  waits(row) || (question.isCheck && !isMarked(row) && row.auto < question.points);
const groupOf = (question, row) => `${question.key} ${row.group}`;

const isAbout = (said, question, row) =>
  said?.version === row.version && said.points === question.points;

function load(sheet) {
  const [key, student] = [state.question?.key, currentCard()?.[0].student];
  state.questions = sheet.questions;
  state.ungraded = sheet.ungraded;
  for (const question of state.questions) {
    for (const row of question.rows) {
      const change = outbox.find(question.key, row.student);
      if (!isAbout(change, question, row) || change.stamp !== row.stamp) continue;
      row.mark = {
        ...repriced(question, change),
        marker: change.marker,
        settled: change.settled,
        isStale: change.isStale,
      };
      row.sitting = change.sitting;
    }
    deal(question);
  }
  const same = state.questions.find((question) => question.key === key);
  state.question =
    same ?? state.questions.find(({ rows }) => rows.some(waits)) ?? state.questions[0];
  if (state.question) state.place = same ? placeOf(student) : firstOpen();
}

// Large groups come first. Digests order the rest, which says nothing of who wrote them.
function deal(question) {
  const said = (mark) =>
    mark && [mark.items.map(({ id }) => id).sort(), mark.adjustment, mark.start, mark.bonus, mark.comment];
  const likeness = (row) => {
    const apart = row[state.apart.get(groupOf(question, row))];
    const offers = offersOf(row).map(said);
    return JSON.stringify([
      apart,
      said(row.mark),
      waits(row),
      offers,
      !isMarked(row) && said(row.earlier),
    ]);
  };
  const rows = question.rows.toSorted((a, b) => a.look.localeCompare(b.look));
  const isBlank = ([row]) => !question.isCheck && row.auto !== null;
  const groups = grouped(rows, (row) => row.group).sort(
    (a, b) => isBlank(a) - isBlank(b) || b.length - a.length,
  );
  question.cards = groups.flatMap((group) => grouped(group, likeness));
}

function placeOf(student) {
  const { cards } = state.question;
  const place = cards.findIndex((card) => card.some((row) => row.student === student));
  return place < 0 ? cards.length : place;
}

function openPlaces() {
  const { question } = state;
  return question.cards.flatMap((card, place) => (isOpen(question, card) ? [place] : []));
}

function firstOpen() {
  const waiting = state.question.cards.findIndex(([row]) => waits(row));
  return waiting < 0 ? (openPlaces()[0] ?? 0) : waiting;
}

// Marks that one key can give: those of a clash, an earlier version's, or an identical answer's.
function proposals(question, [row]) {
  const offers = offersOf(row).map((offer) => ({
    mark: offer,
    why: `${offer.marker || "Somebody"} gave ${offer.version === row.version ? "this answer" : "an earlier version"}`,
  }));
  if (offers.length || isMarked(row)) return offers;
  const twin = question.rows.find((other) => other.group === row.group && isMarked(other));
  return [
    row.earlier && {
      mark: row.earlier,
      why: `${row.mark.isStale ? `This waits, as ${row.reason}. ` : ""}Earlier it had`,
    },
    twin && {
      mark: twin.mark,
      why: twin.look === row.look ? "An identical answer has" : "The same fault has",
    },
  ].filter(Boolean);
}

// The comments in use on this question, each keeping its number for as long as it is in use.
function commentBank(question, but = []) {
  const used = new Set(
    question.rows.flatMap((row) => (but.includes(row) ? [] : row.mark.comment.split("\n\n"))),
  );
  const known = storage.get(`comments ${question.key}`) ?? [];
  const bank = [...new Set([...known, ...used])].filter((text) => text.trim() && used.has(text));
  if (!but.length && String(bank) !== String(known)) storage.set(`comments ${question.key}`, bank);
  return bank;
}

const answers = {
  known: new Map(Object.entries(setup.contents?.answers ?? {})),
  asked: new Map(),
  get(question, row) {
    return this.known.get(`${question.key} ${row.look}`);
  },
  fetch(question, row) {
    const name = `${question.key} ${row.look}`;
    if (!this.known.has(name) && !this.asked.has(name)) {
      const request = ask("answer", { key: question.key, student: row.student }).then((answer) => {
        this.known.set(name, answer);
        if (this.known.size > 200) this.known.delete(this.known.keys().next().value);
      });
      this.asked.set(
        name,
        request.finally(() => this.asked.delete(name)),
      );
    }
    return this.asked.get(name);
  },
  // One at a time, so that a save never queues behind many.
  async fetchAhead() {
    const { question, place } = state;
    const ahead = [
      place + 1,
      ...openPlaces()
        .filter((other) => other > place)
        .slice(0, 12),
      place - 1,
    ];
    for (const card of ahead.map((other) => question.cards[other] ?? [])) {
      for (const [row] of shownVersions(card)) {
        if (state.question !== question || state.place !== place) return;
        await this.fetch(question, row);
      }
    }
  },
};

const versionsOf = (card) =>
  grouped(card, (row) => row.look).sort((a, b) => b.length - a.length);
// A group parts first into its versions, and then into its students.
const wayToPart = (card) => (versionsOf(card).length > 1 ? "look" : card.length > 1 && "student");
const shownVersions = (card) => versionsOf(card).slice(0, 6);
const isOnScreen = (card) => shownVersions(card).every(([row]) => answers.get(state.question, row));
