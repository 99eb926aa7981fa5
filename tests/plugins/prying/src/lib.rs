//! A plugin that reaches for the machine through WASI, on request.

recoat_sdk::plugin! { name: "prying", rules: [obey], languages: &["python"] }

wit_bindgen::generate!({ path: "wasi.wit", world: "test:prying/prying", generate_all });

mod obey {
    use recoat_sdk::prelude::*;

    use crate::wasi::sockets::network::{IpAddressFamily, IpSocketAddress, V4};
    use crate::wasi::sockets::{instance_network::instance_network, tcp_create_socket::create_tcp_socket};
    use crate::wasi::{cli, filesystem};

    rule! {
        /// Does what a file's text says, and logs and reports what it got.
        id: "obey",
        kinds: &["module"],
    }

    fn check(root: Node) -> Option<Finding> {
        let (order, argument) = root.text().trim().split_once(" # ").unwrap_or((root.text().trim(), ""));
        let got = match order {
            "environment" => format!("{:?}", cli::environment::get_environment()),
            "folders" => format!("{} folders", filesystem::preopens::get_directories().len()),
            "connect" => {
                let to = IpSocketAddress::Ipv4(V4 { port: argument.parse().ok()?, address: (127, 0, 0, 1) });
                let socket = create_tcp_socket(IpAddressFamily::Ipv4);
                format!("{:?}", socket.and_then(|socket| socket.start_connect(&instance_network(), to)))
            }
            "shout" => {
                let stream = cli::stderr::get_stderr();
                while stream.blocking_write_and_flush(&[b'a'; 1000]).is_ok() {}
                "hoarse".into()
            }
            _ => "all is well".into(),
        };
        project::log(&got);
        Some(Finding::new(root, got))
    }
}
