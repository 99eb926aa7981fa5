import { useState } from "react";
import { NavLink, Redirect, Route, Switch } from "react-router-dom";
import { MemberRoute } from "./MemberRoute";
import Account from "./pages/Account";
import { Catalog } from "./pages/Catalog";
import SignIn from "./pages/SignIn";

export function App() {
  const [isMember, setMember] = useState(false);
  return (
    <>
      <nav>
        <NavLink exact to="/" activeClassName="here">Home</NavLink>
        <NavLink to="/teas" className="wide" activeClassName="here">Teas</NavLink>
      </nav>
      <Switch>
        <Route exact path="/">
          <h1>Welcome</h1>
        </Route>
        <Route path="/teas" component={Catalog} />
        {/* Printed on last year's tins. */}
        <Redirect from="/t/:slug" to="/teas/:slug" />
        <Route path="/sign-in" render={() => <SignIn onDone={() => setMember(true)} />} />
        <MemberRoute path="/account" isMember={isMember} component={Account} />
        <Route render={() => <h1>Not found</h1>} />
      </Switch>
    </>
  );
}
