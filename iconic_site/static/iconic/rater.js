// Every rater page works without this. It only spares the server a double click.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.sending) event.preventDefault();
  if (event.defaultPrevented) return;
  form.dataset.sending = "yes";
  // A request can be lost on a poor connection, so the button soon works again.
  setTimeout(() => delete form.dataset.sending, 3000);
});

// A page that the browser kept in memory may have been answered since.
addEventListener("pageshow", (event) => event.persisted && location.reload());
