// What a marker can do, and undo.

const [done, undone] = [[], []];

function remember(step) {
  done.push(step);
  undone.length = 0;
}

function go(place, question = state.question) {
  $("work").focus({ preventScroll: true }); // first, so that what is being typed goes to the old card
  state.question = question;
  state.place = Math.min(Math.max(place, 0), question.cards.length);
  state.wasOpen = openPlaces().includes(state.place);
  turnPictures(0);
  draw();
  $("work").scrollTop = 0;
}

function goToQuestion(question) {
  $("work").focus();
  state.question = question;
  go(firstOpen());
  if (question.isCheck) outbox.send()?.then(refresh); // two checks of one answer share its comment
}

function nextQuestion() {
  const { questions, question } = state;
  const later = questions.slice(questions.indexOf(question) + 1);
  const waiting = [...later, ...questions].find(({ rows }) => rows.some(waits));
  return waiting ?? later.find((each) => each.cards.some((card) => isOpen(each, card)));
}

function write(question, rows, marks) {
  rows.forEach((row, place) => {
    row.mark = marks[place];
    outbox.put(question, row);
  });
  outbox.send();
}

// Changes the card on screen, and says whether it could. `joins` makes one step of many changes.
function change(fields, joins = null) {
  const [{ question }, card] = [state, currentCard()];
  if (!card || !isOnScreen(card)) return false;
  const before = card.map((row) => row.mark);
  const after = card.map((row) => {
    const mark = { ...row.mark, marker: setup.marker, ...fields };
    mark.isStale &&= !("adjustment" in fields);
    const rules = "adjustment" in fields || "settled" in fields; // a comment alone settles no clash
    return {
      ...mark,
      ...repriced(question, mark),
      settled: rules ? row.offers.map(({ serial }) => serial) : mark.settled,
    };
  });
  write(question, card, after);
  const first = joins && done.at(-1)?.joins === joins ? done.pop().before : before;
  const restoring = (marks) => () => restore(question, card, marks);
  remember({
    undo: restoring(first),
    redo: restoring(after),
    before: first,
    joins,
    what: "the last change to this answer",
  });
  drawMark();
  return true;
}

// The sheet may have been loaded again since, so rows are found afresh.
function restore({ key, points }, card, marks) {
  const question = state.questions.find((each) => each.key === key && each.points === points);
  const rows = card.map((old) =>
    question?.rows.find((row) => row.student === old.student && row.version === old.version),
  );
  if (rows.includes(undefined)) throw new Error("That answer has changed since.");
  write(
    question,
    rows,
    marks.map((mark) => ({ ...mark, ...repriced(question, mark) })),
  );
  if (!question.cards.includes(card)) deal(question);
  state.question = question;
  go(placeOf(rows[0].student));
}

async function retrace(from, to, way) {
  const step = from.pop();
  if (!step) return say(`There is nothing to ${way}.`);
  try {
    await step[way]();
    to.push(step);
    say(`${way === "undo" ? "Undid" : "Redid"} ${step.what}.`);
  } catch (error) {
    say(`Could not ${way} ${step.what}. ${error.message}`);
  }
}

function tick(place) {
  const [{ question }, item, mark] = [state, state.question.items[place], currentCard()?.[0].mark];
  if (!item || !mark) return;
  const items = question.items.filter((each) => has(mark, each) !== (each === item));
  const hasOnlyDeductions = items.length > 0 && items.every((each) => each.worth < 0);
  const fromItems = hasOnlyDeductions ? "full to deduct" : "zero";
  // An item replaces a typed score, or full marks. A deduction comes off either.
  const keepsStart = item.worth < 0 && (mark.start === "full" || mark.adjustment !== null);
  if (keepsStart) change({ items, adjustment: mark.adjustment });
  else change({ items, adjustment: null, start: fromItems });
}

function giveAndGo(fields) {
  if (change(fields)) actions.advance();
}

function take(place) {
  const card = currentCard();
  const offered = card && proposals(state.question, card)[place]?.mark;
  if (!offered) return;
  const [{ question }, [row]] = [state, card];
  const mark = repriced(question, offered);
  const isClash = offersOf(row).length > 0;
  const both = new Set([...row.mark.comment.split("\n\n"), ...mark.comment.split("\n\n")]);
  const comment = isClash
    ? [...both].filter(Boolean).join("\n\n")
    : row.mark.comment || mark.comment;
  const bonus = offered === row.earlier ? mark.bonus : row.mark.bonus;
  if (!hasScore(mark)) {
    const fields = offered === row.earlier && row.mark.isStale ? { ...NO_SCORE, bonus } : {};
    return change({ ...fields, comment, settled: [] });
  }
  // A typed score outside the points is brought within them, as the button says.
  const excess = totalOf(question.points, mark) - scoreOf(question, mark);
  const adjustment = mark.adjustment === null ? null : mark.adjustment - excess;
  const score = { items: mark.items, adjustment, start: mark.start };
  giveAndGo({ ...score, bonus, comment, marker: isClash ? offered.marker : setup.marker });
}

// Adds a comment or takes it off. If it `completes` what was being typed, it replaces that.
function reuse(text, completes = false) {
  const parts = (currentCard()?.[0].mark.comment ?? "").split("\n\n").filter(Boolean);
  if (completes) parts.pop();
  const others = parts.filter((part) => part !== text);
  $("work").focus({ preventScroll: true });
  if (text)
    change({
      comment: (parts.includes(text) && !completes ? others : [...others, text]).join("\n\n"),
    });
}

const actions = {
  full() {
    const { items, points } = state.question;
    const credits = items.filter((item) => item.worth > 0 && !item.retired);
    const addUp = Math.abs(worthOf(credits) - points) < 0.001;
    giveAndGo({ items: addUp ? credits : [], adjustment: null, start: "full" });
  },
  zero: () => giveAndGo({ ...NO_SCORE, adjustment: 0 }),
  clear: () => change(NO_SCORE),
  take: () => take(0),
  keep() {
    const row = currentCard()?.[0];
    if (!row || !offersOf(row).length) return;
    (isMarked(row) ? giveAndGo : change)({ settled: [], marker: row.mark.marker });
  },
  // A question ends on its summary, so that a key pressed once too often marks nothing.
  advance() {
    const [{ question, place }, card] = [state, currentCard()];
    if (!card) return nextQuestion() && goToQuestion(nextQuestion());
    const score = scoreOf(question, card[0].mark);
    const given =
      score === null ? "was not marked" : `has ${number(score)} of ${number(question.points)}`;
    say(`Answer ${place + 1} ${given}${card.length > 1 ? `, for ${card.length} students` : ""}.`);
    const open = openPlaces().filter((other) => other > place);
    go(open[0] ?? (state.wasOpen ? question.cards.length : place + 1));
  },
  back: () => go(state.place - 1),
  forward: () => go(state.place + 1),
  question(step = 1) {
    const { questions, question } = state;
    goToQuestion(questions.at((questions.indexOf(question) + step) % questions.length));
  },
  score: () => $("score").select(),
  comment: () => $("comment").focus(),
  undo: () => retrace(done, undone, "undo"),
  redo: () => retrace(undone, done, "redo"),
  names() {
    state.showsNames = !state.showsNames;
    drawAnswer();
    say(state.showsNames ? "Names are shown." : "Names are hidden.");
  },
  others() {
    const details = $("answer").querySelector("details");
    if (!details) return say("This answer has no other files or added cells.");
    details.open = state.showsOthers = !details.open;
    if (!details.open) return $("work").focus();
    details.scrollIntoView();
    if (details.querySelector("button")?.textContent.includes("Open"))
      details.querySelector("button").focus();
  },
  zoom: () => $("answer").classList.toggle("zoomed"),
  turn: () => turnPictures(state.turns + 1),
  group() {
    const row = currentCard()?.[0];
    if (!row) return;
    const [group, field] = [groupOf(state.question, row), wayToPart(currentCard())];
    field ? state.apart.set(group, field) : state.apart.delete(group);
    deal(state.question);
    go(placeOf(row.student));
  },
  list: openList,
  rubric: () => isServed && openRubric(),
  help: () => $("help").showModal(),
  close: () => document.querySelector("dialog[open]").close(),
  download() {
    if (!outbox.all().length)
      return say(isServed ? "All is saved." : "There are no marks to save yet.");
    outbox.download();
    drawSaved();
    say(
      `Saved in your downloads. ${isServed ? "“regressionlab mark --merge” takes" : "Send back"} that file.`,
    );
  },
};
