// Shows Roundtrip's page in an iframe, and answers its messages. Copy this file into your app.

/** `url` is a screen of the page, such as https://play.example.com/play/ROOM_ID. */
export function showGame(container, url, { language, fetchToken, onEnded, onLeave }) {
  const { origin } = new URL(url);
  const frame = document.createElement("iframe");
  const send = (message) => frame.contentWindow?.postMessage(message, origin);

  async function onMessage({ source, origin: sender, data }) {
    if (source !== frame.contentWindow || sender !== origin) return;
    switch (data.type) {
      case "roundtrip:ready":
        return send({ type: "roundtrip:language", language });
      case "roundtrip:token-needed":
        // The page asks again if it gets no answer.
        return fetchToken().then((token) => send({ type: "roundtrip:token", token }), console.warn);
      case "roundtrip:game-ended":
        return onEnded(data);
      case "roundtrip:leave":
        removeEventListener("message", onMessage);
        frame.remove();
        return onLeave(data);
      case "roundtrip:error":
        return console.error("Roundtrip:", data.code, data.message);
    }
  }

  addEventListener("message", onMessage);
  Object.assign(frame, { src: url, title: "Game", allow: "autoplay; web-share" });
  container.replaceChildren(frame);
}
