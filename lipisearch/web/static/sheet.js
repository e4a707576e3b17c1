// On a narrow screen, the facets open in a dialog over the results.

import { watchBackdrop } from "./backdrop.js";
import { byId, say } from "./dom.js";

const [sheet, panel, status] = ["sheet", "panel", "status"].map(byId);
const content = sheet.querySelector(".content");

// The page's own status cannot be seen or heard behind the dialog.
const repeatStatus = () => say(byId("sheet-status"), status.textContent, status.dataset.kind);
new MutationObserver(repeatStatus).observe(status, { childList: true, attributes: true });

byId("narrow").onclick = () => {
  content.append(panel);
  sheet.showModal();
};
byId("done").onclick = () => sheet.close();
sheet.onclose = () => sheet.open || byId("side").append(panel);
watchBackdrop(sheet, content);
