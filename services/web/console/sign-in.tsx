import { describeRefusal } from "#page/i18n/template";
import { LanguageButton } from "#page/ui/layout";
import { signIn, signInRefusal } from "./operator";
import { text } from "./text";
import { Field, Form } from "./ui/form";
import { useTitle } from "./ui/screen";

export function SignIn() {
  useTitle(text("sign_in"));
  const refusal = signInRefusal.value;
  const submit = ({ key = "" }) => {
    signInRefusal.value = undefined;
    const link = /#link=(\S+)/.exec(key)?.[1];
    return signIn(link ? { link } : { key });
  };
  return (
    <main class="sign-in">
      <section class="paper stack">
        <img src="/icon.svg" alt="" width="56" height="56" />
        <h1>{text("sign_in.title")}</h1>
        {refusal && (
          <p class="warning" role="alert">
            {describeRefusal(refusal)}
          </p>
        )}
        <Form action={text("sign_in")} onSubmit={submit}>
          <Field label={text("sign_in.key")}>
            <input name="key" type="password" autocomplete="current-password" required autofocus />
          </Field>
        </Form>
        <p class="muted-text">
          {text("sign_in.help")} <code>roundtrip admin sign-in</code>
        </p>
      </section>
      <LanguageButton variant="quiet" />
    </main>
  );
}
