// The list of answers, the rubric's editor, and an assistant's saved marks.

function drawList() {
  const { question } = state;
  const sought = $("search").value.trim().toLowerCase();
  const lines = question.cards.flatMap((card, place) => {
    const [row] = card;
    const { items, comment, marker } = row.mark;
    const score = waits(row)
      ? "waits"
      : `${number(finalScore(question, row))} of ${number(question.points)}`;
    const ticks = question.items.flatMap((item, index) => (has(row.mark, item) ? [index + 1] : []));
    const said = [
      score,
      whose(card),
      ticks.length && `items ${ticks.join(", ")}`,
      marker && `by ${marker}`,
      comment,
    ];
    const text = [...said, ...card.map(nameOf), ...items.map((item) => item.text)]
      .join(" ")
      .toLowerCase();
    if (!text.includes(sought)) return [];
    const choose = () => {
      $("list").close();
      go(place);
    };
    return [button("", `Answer ${place + 1}: ${said.filter(Boolean).join(" · ")}`, choose)];
  });
  $("found").replaceChildren(...(lines.length ? lines : [quiet("No answer matches.")]));
}

function openList() {
  $("search").value = "";
  drawList();
  $("list").showModal();
}

$("search").oninput = drawList;
$("search").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  $("found").querySelector("button")?.click();
};

// There is always an empty line at the end, for a new item.
function editLine(item) {
  const holders = item ? state.question.rows.filter((row) => has(row.mark, item)).length : 0;
  const worth = element("input", {
    value: item ? number(item.worth) : "",
    inputMode: "decimal",
    ariaLabel: "Worth",
    placeholder: "Worth",
  });
  const text = element("input", {
    value: item?.text ?? "",
    ariaLabel: "Item",
    placeholder: "What earns it",
  });
  const line = element(
    "div",
    { className: "edit" },
    worth,
    text,
    element("span", { className: "quiet" }, item ? `${holders} have it` : "new"),
  );
  line.oninput = () => line.nextSibling ?? line.after(editLine());
  return Object.assign(line, { item, holders });
}

function openRubric() {
  $("edits").replaceChildren(...state.question.items.map(editLine), editLine());
  $("refused").textContent = "";
  $("rubric").showModal();
  $("edits").querySelector("input").select();
}

function readNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

// The edit that the dialog holds, and the edit that would undo it.
function readEdits({ key }) {
  const [edit, reverse] = [0, 1].map(() => ({ key, items: [], removed: [] }));
  for (const { item, holders, children } of $("edits").children) {
    const [typed, text] = [children[0].value, children[1].value.trim()];
    const worth = item && typed === number(item.worth) ? item.worth : readNumber(typed);
    if (item ? text === item.text && worth === item.worth : !text && !typed.trim()) continue;
    if (!text && !item) throw new Error("Say what earns the new item.");
    if (!text && holders)
      throw new Error("An item that somebody has cannot be removed. Make it worth 0.");
    if (!text && item.inMaster)
      throw new Error("An item of the master’s is removed in the master.");
    if (text && Number.isNaN(worth)) throw new Error(`Give a number for what “${text}” is worth.`);
    const id = item?.id ?? randomName();
    text ? edit.items.push({ id, text, worth }) : edit.removed.push(id);
    item ? reverse.items.push(item) : reverse.removed.push(id);
  }
  return [edit, reverse];
}

async function editRubric(edit) {
  await outbox.send();
  if (outbox.trouble) throw new Error(outbox.trouble);
  const sheet = await ask("rubric", edit);
  load(sheet);
  draw();
}

$("rubric").onsubmit = async (event) => {
  event.preventDefault();
  if ($("rubric").ariaBusy) return;
  try {
    $("rubric").ariaBusy = true;
    const [edit, reverse] = readEdits(state.question);
    if (edit.items.length || edit.removed.length) {
      const reached = state.question.rows.filter((row) =>
        edit.items.some((item) => has(row.mark, item)),
      );
      await editRubric(edit);
      remember({
        undo: () => editRubric(reverse),
        redo: () => editRubric(edit),
        what: "the edit to the mark scheme",
      });
      say(
        `The mark scheme is saved${reached.length ? `, and has reached ${count(reached.length, "student")}` : ""}.`,
      );
    }
    $("rubric").close();
  } catch (error) {
    $("refused").textContent = `Not saved. ${error.message}`;
  } finally {
    $("rubric").ariaBusy = null;
  }
};

$("resume")?.addEventListener("change", async ({ target }) => {
  try {
    const { assignment, marker, changes } = JSON.parse(await target.files[0].text());
    if (assignment !== setup.assignment || marker !== setup.marker) throw new Error();
    const newer = changes.filter(
      ({ key, student, number }) => number > (outbox.find(key, student)?.number ?? 0),
    );
    newer.forEach((change) => outbox.keep(change));
    state.question = null;
    load(structuredClone(setup.contents.sheet));
    go(state.place);
    say(`Took in ${count(newer.length, "mark")}.`);
  } catch {
    say(`That file does not hold ${setup.marker}’s marks for ${setup.assignment}.`);
  }
  $("help").close();
});
