// Draws the student’s work, or the summary that ends a question.

function drawAnswer() {
  const [{ question, place }, card] = [state, currentCard()];
  $("title").textContent = card ? `Answer ${place + 1} of ${question.cards.length}` : question.name;
  $("who").textContent = card ? whose(card) : "";
  $("pictures").hidden = true;
  if (!card) return $("answer").replaceChildren(...summary(question));
  if (!isOnScreen(card)) return fetchThenDraw(question, card);
  const [{ verdict }] = card;
  const versions = versionsOf(card);
  const hidden = versions.length - shownVersions(card).length;
  const canPart = Boolean(wayToPart(card));
  const isApart = state.apart.has(groupOf(question, card[0]));
  const parts = [
    verdict.status &&
      element("p", { className: "verdict" }, element("b", {}, `${verdict.status}. `), verdict.text),
    ...shownVersions(card).map((rows) =>
      version(answers.get(question, rows[0]), versions.length > 1 && rows),
    ),
    hidden > 0 && quiet(`And ${count(hidden, "more version")}.`),
    (canPart || isApart) &&
      button("G", canPart ? "Mark these apart" : "Join the group again", actions.group),
  ];
  $("answer").replaceChildren(...parts.filter(Boolean));
  $("pictures").hidden = !$("answer").querySelector("img");
  answers.fetchAhead().catch(() => {}); // a failure shows when that answer is reached
}

function fetchThenDraw(question, card) {
  const drawIfHere = () => currentCard() === card && draw();
  if (state.unloadable !== card) $("answer").replaceChildren(quiet("Loading…"));
  state.unloadable = null;
  Promise.all(shownVersions(card).map(([row]) => answers.fetch(question, row))).then(
    drawIfHere,
    (error) => {
      if (currentCard() !== card) return;
      $("answer").replaceChildren(quiet(`This answer cannot be loaded. ${error.message}`));
      state.unloadable = card;
      setTimeout(drawIfHere, 1500);
    },
  );
}

function turnPictures(turns) {
  state.turns = turns;
  $("answer").style.setProperty("--turns", turns);
  $("answer").classList.toggle("sideways", turns % 2 === 1);
}

function whose(card) {
  if (state.showsNames) return card.map(nameOf).join(", ");
  if (card.length === 1) return "";
  const alike =
    versionsOf(card).length === 1 ? "answer" : card[0].verdict.slip ? "slip" : "results";
  return `${card.length} students with the same ${alike}`;
}

function version({ cells, added, files, isBlank }, rows) {
  const others = [
    ...added.map((html) => element("div", { className: "other", html })),
    ...files.map(file),
  ];
  const what = [
    added.length && count(added.length, "added cell"),
    files.length && count(files.length, "other file"),
  ];
  const heading = element("summary", {}, kbd("O"), " ", what.filter(Boolean).join(" and "));
  const own = isBlank ? quiet("The answer’s own cell is blank.") : element("div", { html: cells });
  const isPointer = // such as "see below"
    !state.question.isCheck && own.textContent.length < 60 && !own.querySelector("img");
  return element(
    "div",
    { className: "version" },
    rows && quiet(state.showsNames ? rows.map(nameOf).join(", ") : count(rows.length, "student")),
    own,
    others.length &&
      element("details", { open: state.showsOthers || isPointer }, heading, ...others),
  );
}

// A file's name may be its author's. Only a PDF is opened: any other kind could hold a script.
function file({ name, suffix, html, data }, place) {
  const shown = state.showsNames ? name : `file-${place + 1}${suffix}`;
  const blob = (type) =>
    new Blob([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], { type });
  const view = () => open(URL.createObjectURL(blob("application/pdf")), "_blank", "noopener");
  const save = () => saveFile(blob("application/octet-stream"), shown);
  const action =
    suffix === ".pdf" ? button("", `Open ${shown}`, view) : button("", `Download ${shown}`, save);
  const label = html ? shown : `${shown} is empty, or too large to show here.`;
  return element(
    "div",
    { className: "other" },
    quiet(data ? action : label),
    element("div", { html }),
  );
}

function summary(question) {
  const waiting = question.rows.filter(waits).length;
  const scores = question.rows
    .filter((row) => !waits(row))
    .map((row) => finalScore(question, row));
  const mean = scores.length
    ? ` Their mean is ${number(sum(scores) / scores.length)} of ${number(question.points)}.`
    : "";
  const last = isServed
    ? `Next: regressionlab export ${setup.assignment}`
    : "Press D, and send back the file that it saves.";
  const next = nextQuestion();
  return [
    element(
      "p",
      {},
      `Marked: ${count(scores.length, "answer")}.${mean}`,
      waiting > 0 && ` Still waiting: ${waiting}.`,
    ),
    !state.questions.some(({ rows }) => rows.some(waits)) &&
      element("p", {}, element("b", {}, "Nothing waits. "), last),
    next &&
      button(
        "Enter",
        `Go on to ${next.name}${next.isCheck ? ", for part marks" : ""}`,
        actions.advance,
      ),
  ].filter(Boolean);
}
