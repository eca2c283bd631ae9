// The last verdict on a study's link must not stay up once the site itself has stopped answering.

function withdrawVerdict({ target }) {
  if (target.id !== "reach") return;
  const notice = document.createElement("p");
  notice.className = "notice error small";
  notice.textContent = "The site is not answering this page, so its link may be down too.";
  target.replaceChildren(notice);
}
document.addEventListener("htmx:sendError", withdrawVerdict);
document.addEventListener("htmx:responseError", withdrawVerdict);
