// All of a city's landmarks, nearest first, however many there are.

import { h } from "../../common/dom.js";
import { toast } from "../../common/toast.js";
import { troubleOf } from "../api.js";
import { words } from "../given.js";
import { listing } from "../landmarks.js";
import { button, heading, landmarkEntry, later, locateButton, searchBox } from "../widgets.js";

const AT_A_TIME = 30;
const WORTH_A_SEARCH = 8;

async function pagedList(q, photo) {
  const landmarks = listing(q);
  const list = h("ul.rows");
  const more = button(null, words.show_more, () =>
    extend().then(
      (first) => first?.firstChild.focus(),
      (error) => toast(words[troubleOf(error)]),
    ),
  );
  async function extend() {
    const entries = (await landmarks.take(AT_A_TIME)).map((landmark) => landmarkEntry(landmark, photo));
    list.append(...entries);
    more.hidden = !landmarks.hasMore();
    return entries[0];
  }
  if (!(await extend())) return h("p.muted", { role: "alert" }, words.none_found);
  return [locateButton(words.nearest_first), list, more];
}

export function listView(city, photo) {
  let q = "";
  const results = later(() => pagedList(q, photo));
  const search = (text) => later(() => pagedList((q = text), photo), results);
  const box = !(city.landmarks <= WORTH_A_SEARCH) && searchBox(words.find_landmark, search);
  return {
    content: [heading(photo ? words.which_one : words.all_landmarks), box, results],
    onposition: () => search(q),
    lasting: true,
  };
}
