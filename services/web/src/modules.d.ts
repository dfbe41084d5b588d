// build.js makes these modules from services/roundtrip/catalogue.
declare module "catalogue:*" {
  const templates: Record<string, string>;
  export default templates;
}

declare module "*.lazy.css" {
  /** Relative to the importing script. */
  const address: string;
  export default address;
}
