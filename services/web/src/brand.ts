// The operator's name and logo, which the gateway writes into the document's head.
export const brand = {
  name: document.querySelector<HTMLMetaElement>("meta[name=application-name]")?.content ?? "",
  logo: document.querySelector("link[rel=icon]")?.getAttribute("href") ?? undefined,
};
