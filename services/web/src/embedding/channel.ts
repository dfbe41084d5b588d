// Carries messages between the page and its app, through an iframe or a WebView.
import { type Bridge, bridge, isFramed } from "./host";

type Receive = (message: unknown) => void;
type Send = (message: object) => void;

export function openChannel(receive: Receive): Send {
  return bridge && !isFramed ? toWebView(bridge, receive) : toParent(receive);
}

function toParent(receive: Receive): Send {
  const allowed = document.querySelector<HTMLMetaElement>("meta[name=embed-origins]")?.content;
  let origins = allowed ? allowed.split(" ") : [];
  // Firefox does not tell the parent's origin. There each is tried, and the wrong ones get nothing.
  const known = location.ancestorOrigins?.[0];
  if (known && origins.includes(known)) origins = [known];
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== parent || !origins.includes(origin)) return;
    origins = [origin];
    receive(data);
  });
  return (message) => {
    for (const origin of origins) parent.postMessage(message, origin);
  };
}

function toWebView(app: Bridge, receive: Receive): Send {
  window.RoundtripPage = { postMessage: receive };
  return (message) => app.postMessage(JSON.stringify(message));
}
