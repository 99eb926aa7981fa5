import type { ComponentType } from "react";
import { Redirect, Route } from "react-router-dom";
import type { RouteProps } from "react-router-dom";

interface Props extends RouteProps {
  component: ComponentType<any>;
  isMember: boolean;
}

export function MemberRoute({ component: Page, isMember, ...rest }: Props) {
  return (
    <Route
      {...rest}
      render={(props) =>
        isMember ? (
          <Page {...props} />
        ) : (
          <Redirect to={{ pathname: "/sign-in", state: { from: props.location.pathname } }} />
        )
      }
    />
  );
}
