// Draws the state. `html` takes only what the server has sanitised; all else is set as text.

const $ = (id) => document.getElementById(id);
const number = (value) => String(Math.round(value * 100) / 100);
const signed = (value) => (value < 0 ? "−" : "+") + number(Math.abs(value));
const count = (n, thing) => `${n} ${thing}${n === 1 ? "" : "s"}`;
const nameOf = (row) =>
  row.name && row.name !== row.student ? `${row.name} (${row.student})` : row.student;
const say = (text) => ($("said").textContent = text);

function element(tag, { html, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  if (html) made.innerHTML = html;
  made.append(...children.filter(Boolean));
  return made;
}

const kbd = (key) => element("kbd", {}, key);
const quiet = (...children) => element("p", { className: "quiet" }, ...children);
const button = (key, words, onclick) =>
  element("button", { type: "button", onclick }, key && kbd(key), " ", words);

function draw() {
  const { question } = state;
  document.querySelector("main").hidden = !question;
  $("ungraded").hidden = !state.ungraded;
  $("ungraded").textContent =
    `Left out until “regressionlab grade” has graded them: ${count(state.ungraded, "submission")}.`;
  if (!question) return say("There is nothing to mark.");
  if (state.drawn !== question) drawQuestion(question);
  drawAnswer();
  drawMark();
}

function drawQuestion(question) {
  state.drawn = question;
  for (const part of ["prompt", "model", "advice"]) $(part).innerHTML = question[part];
  $("model").parentNode.hidden = question.model === question.prompt; // as for a task
  $("points").textContent = `of ${number(question.points)}`;
  const rows = question.items.map((item, place) =>
    element(
      "label",
      { className: "item" },
      element("input", { type: "checkbox", onchange: () => tick(place) }),
      place < 9 && kbd(String(place + 1)),
      element("span", { html: item.html }, item.retired && " (no longer in the mark scheme)"),
      element("b", {}, signed(item.worth)),
    ),
  );
  const none = quiet(`No items yet. Type a score${isServed ? ", or press E to add some" : ""}.`);
  $("items").replaceChildren(...(rows.length ? rows : [none]));
}

function drawMark() {
  const [{ question }, card] = [state, currentCard()];
  const row = card?.[0];
  const mark = row?.mark ?? NO_MARK;
  const score = scoreOf(question, mark);
  $("form").disabled = !card || !isOnScreen(card);
  $("items")
    .querySelectorAll("input")
    .forEach((box, place) => (box.checked = has(mark, question.items[place])));
  if (document.activeElement !== $("score")) $("score").value = score === null ? "" : number(score);
  if (document.activeElement !== $("comment")) $("comment").value = mark.comment;
  $("given").textContent = row ? provenance(row) : "";
  $("offers").replaceChildren(...(card ? proposals(question, card).map(offer) : []));
  drawComments();
  drawProgress();
}

function provenance(row) {
  const [{ question }, { mark, auto }] = [state, row];
  const score = scoreOf(question, mark);
  const final = number(finalScore(question, row));
  const sentences = [];
  if (auto !== null) sentences.push(`Automatic mark: ${number(auto)}.`);
  if (score !== null) {
    if (mark.items.length && mark.adjustment) sentences.push(`Adjusted by ${signed(mark.adjustment)}.`);
    if (mark.start === "full to deduct") sentences.push("Counted down from full marks.");
    if (!mark.items.length && mark.start === "zero" && mark.adjustment !== score)
      sentences.push(`The formgrader gave ${number(mark.adjustment)}.`);
    else sentences.push(`Marked ${mark.marker ? `by ${mark.marker}` : "in the formgrader"}.`);
  } else if (waits(row)) {
    sentences.push(`Waiting for a mark${row.reason && !mark.isStale ? `, as ${row.reason}` : ""}.`);
  }
  if (mark.bonus) {
    const makes = (score ?? auto) === null ? "" : `, which makes ${final}`;
    sentences.push(`Bonus from the formgrader: ${signed(mark.bonus)}${makes}.`);
  }
  return sentences.join(" ");
}

function offer({ mark: given, why }, place, all) {
  const [{ question }, [row]] = [state, currentCard()];
  const points = given.points ?? question.points; // as they were when it was given
  const mark = repriced(question, given);
  const score = scoreOf(question, mark);
  const total = number(Math.max(totalOf(points, mark), 0));
  const bonus = mark.bonus ? `, and a bonus of ${number(mark.bonus)}` : "";
  const what = score === null ? "a comment" : `${total} of ${number(points)}`;
  const htmlOf = ({ id }) => question.items.find((item) => item.id === id)?.html;
  const items = mark.items.map((item) =>
    element("li", { html: htmlOf(item) }, !htmlOf(item) && item.text),
  );
  const takes = score === null ? "Use it" : `Give ${number(score)}`;
  return element(
    "div",
    { className: "offer" },
    element("p", {}, `${why} `, element("b", {}, `${what}${bonus}.`)),
    items.length && element("ul", {}, ...items),
    mark.comment && element("p", {}, `“${mark.comment}”`),
    button(place ? "" : "Y", takes, () => take(place)),
    " ",
    place === all.length - 1 && wayToDecline(question, row),
  );
}

function wayToDecline(question, row) {
  const present = scoreOf(question, row.mark);
  if (offersOf(row).length)
    return button("K", present === null ? "Dismiss" : `Keep ${number(present)}`, actions.keep);
  if (row.mark.isStale && row.auto !== null)
    return button("X", `Use the automatic mark, ${number(row.auto)}`, actions.clear);
  return null;
}

// While a comment is typed, the list narrows to the comments that hold its words.
function drawComments() {
  const card = currentCard() ?? [];
  const isTyping = document.activeElement === $("comment");
  const parts = $("comment").value.split("\n\n");
  const words =
    isTyping && card.length && state.hasTyped ? parts.at(-1).toLowerCase().split(/\s+/) : [];
  const buttons = commentBank(state.question, isTyping ? card : []).flatMap((text, place) => {
    if (!words.every((word) => text.toLowerCase().includes(word))) return [];
    const made = button(place < 9 && !isTyping ? `R ${place + 1}` : "", text, () =>
      reuse(text, words.length > 0),
    );
    made.onmousedown = (event) => event.preventDefault(); // leaving the comment would redraw this list
    made.ariaPressed = parts.includes(text);
    return [made];
  });
  $("comments").replaceChildren(...buttons);
}

function drawProgress() {
  const label = (question) => {
    const waiting = question.cards.filter(([row]) => waits(row)).length;
    const open = question.cards.filter((card) => isOpen(question, card)).length;
    return `${question.name}: ${waiting ? `${waiting} to mark` : open ? `${count(open, "group")} of wrong code` : "done"}`;
  };
  const { question, questions } = state;
  $("question").length = questions.length;
  questions.map(label).forEach((text, place) => {
    if ($("question")[place].text !== text) $("question")[place].text = text;
  });
  $("question").selectedIndex = questions.indexOf(question);
  $("progress").value = 1 - openPlaces().length / question.cards.length;
  drawSaved();
}

function drawSaved() {
  const unsaved = outbox.unsaved();
  const isAtRisk = !isServed && unsaved > 0 && unstored.size > 0;
  const trouble = isAtRisk
    ? "This browser cannot remember them, so keep the tab open."
    : unsaved && outbox.trouble;
  const kept = isServed
    ? ` They are kept in this ${unstored.size ? "tab" : "browser"}, and will be sent again.`
    : "";
  const alarm = trouble ? `Not saved: ${count(unsaved, "mark")}. ${trouble}${kept}` : "";
  $("trouble").hidden = !trouble;
  if ($("trouble").firstChild.textContent !== alarm) $("trouble").firstChild.textContent = alarm;
  if (isServed) $("saved").textContent = !unsaved ? "All saved" : trouble ? "Not saved" : "Saving…";
  else
    $("saved").textContent = unsaved
      ? `${count(unsaved, "mark")} to send`
      : `Marking as ${setup.marker}`;
}
