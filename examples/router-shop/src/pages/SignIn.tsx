import { useHistory, useLocation } from "react-router-dom";

export default function SignIn({ onDone }: { onDone: () => void }) {
  const history = useHistory();
  const { state } = useLocation<{ from: string } | undefined>();
  function submit() {
    onDone();
    history.replace(state?.from ?? "/");
  }
  return (
    <>
      <h1>Sign in</h1>
      <button onClick={submit}>Continue</button>
    </>
  );
}
