import { Component } from "react";
import { withRouter } from "react-router-dom";
import type { RouteComponentProps } from "react-router-dom";

class Leave extends Component<RouteComponentProps> {
  render() {
    return <button onClick={() => this.props.history.push("/teas")}>Keep shopping</button>;
  }
}

const LeaveButton = withRouter(Leave);

export default function Account({ location }: RouteComponentProps) {
  return (
    <>
      <h1>{location.pathname.endsWith("/orders") ? "Your orders" : "Your account"}</h1>
      <LeaveButton />
    </>
  );
}
