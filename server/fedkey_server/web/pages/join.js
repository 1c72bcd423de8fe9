// Turns the invite in the address into a link that opens the app. Nothing is sent anywhere.
const element = (id) => document.getElementById(id);
const isHex = (text, digits) => new RegExp(`^[0-9a-f]{${digits}}$`).test(text);

function showInvite() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [key, pin, invite] = ["key", "pin", "invite"].map((name) => given.get(name));
  const isWhole = isHex(key, 64) && isHex(invite, 32) && (pin === null || isHex(pin, 64));
  element("invited").hidden = !isWhole;
  element("uninvited").hidden = isWhole;
  if (isWhole) {
    // The server is never taken from the fragment, so a link cannot send the app elsewhere.
    const server = element("open").dataset.server || location.origin;
    const fields = new URLSearchParams({ server, key, ...(pin && { pin }), invite });
    element("open").href = `fedkey://join#${fields}`;
    element("link").value = location.href;
  }
}

element("copy").addEventListener("click", async () => {
  element("link").select();
  await navigator.clipboard.writeText(element("link").value);
  element("copy").textContent = "Copied";
});
addEventListener("hashchange", showInvite);
showInvite();
