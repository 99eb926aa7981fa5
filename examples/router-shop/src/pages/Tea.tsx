import { Route } from "react-router-dom";
import type { RouteComponentProps } from "react-router-dom";
import { TEAS } from "../teas";

interface Params {
  slug: string;
}

export default function Tea({ match, history }: RouteComponentProps<Params>) {
  const tea = TEAS.find((tea) => tea.slug === match.params.slug.toLowerCase());
  return (
    <article>
      <h1>{tea?.name ?? "Sold out"}</h1>
      <Route path="/teas/:slug/brewing" render={() => <p>{tea?.brew}</p>} />
      <button onClick={history.goBack}>Back</button>
    </article>
  );
}
