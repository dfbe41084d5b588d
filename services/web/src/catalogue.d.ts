// build.js makes these modules from services/roundtrip/catalogue.
declare module "catalogue:*" {
  const templates: Record<string, string>;
  export default templates;
}
