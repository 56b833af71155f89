//! A reply past a limit is refused at once, with no retry, and state stays as it was.

use std::io::{self, BufRead, BufReader, Read};
use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};

use acceptance_tests::simulator::IN_PROCESS_HOST;
use azfix::arm::limits;
use http::Response;
use serde_json::json;

use crate::cases::Case;
use crate::rig::{Provider, Said, paused};

/// Refreshes an endpoint. `reply` answers the nth request whose path ends with `end`. Gives how many there were.
fn refresh_with(end: &'static str, reply: impl Fn(usize, &str) -> String + Send + Sync + 'static) -> (Said, usize) {
    let case = Case::new("private_endpoint");
    let (azure, count) = (case.azure.clone(), AtomicUsize::new(0));
    paused(async {
        let mut core = case.created().await;
        let prior = core.state.clone();
        core.provider = Provider::through(&case.azure, move |request| match request.uri().path().ends_with(end) {
            true => {
                let link = format!("https://{IN_PROCESS_HOST}{}?page=", request.uri().path());
                Some(Response::new(reply(count.fetch_add(1, Ordering::Relaxed), &link)))
            }
            false => azure.answer(request),
        });
        let said = core.refresh().await;
        assert_eq!(core.state["private_dns_zone_group"], prior["private_dns_zone_group"]);
        let mut sent = core.provider.link.take();
        sent.retain(|request| request.url.path().ends_with(end));
        (said, sent.len())
    })
}

#[test]
fn a_body_that_is_too_large() {
    let (said, requests) = refresh_with("/subject", |_, _| json!({"a": " ".repeat(limits::BYTES)}).to_string());
    said.assert_error(&["larger than 16 MiB"]);
    assert_eq!(requests, 1);
}

#[tokio::test]
async fn a_body_without_end_is_not_read_past_the_limit() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut socket = listener.accept().unwrap().0;
        BufReader::new(&socket).lines().find(|line| line.as_ref().unwrap().is_empty());
        // With no length stated, the body goes on until the client hangs up.
        io::copy(&mut b"HTTP/1.1 200 OK\r\n\r\n".chain(io::repeat(b' ')), &mut socket)
    });
    let response = azfix::arm::http::direct_client().unwrap().get(url).send().await.unwrap();
    assert!(limits::body(response).await.is_err_and(|lost| lost.reason.contains("larger than 16 MiB")));
}

#[test]
fn a_body_that_is_too_deep() {
    for depth in [127, 1_000_000] {
        let nested = move |_, _: &str| format!("{{\"a\":{}{}}}", "[".repeat(depth), "]".repeat(depth));
        let (said, requests) = refresh_with("/subject", nested);
        said.assert_error(&["more than 127 levels"]);
        assert_eq!(requests, 1);
    }
}

#[test]
fn a_list_without_end() {
    let endless = |n, link: &str| json!({"value": [], "nextLink": format!("{link}{n}")}).to_string();
    let (said, requests) = refresh_with("/privateDnsZoneGroups", endless);
    said.assert_error(&["more than 1000 pages"]);
    assert_eq!(requests, limits::PAGES);
}

#[test]
fn a_list_whose_pages_lead_in_a_circle() {
    let circular = |n, link: &str| json!({"value": [], "nextLink": format!("{link}{}", n % 2)}).to_string();
    let (said, requests) = refresh_with("/privateDnsZoneGroups", circular);
    said.assert_error(&["in a circle"]);
    assert_eq!(requests, 3);
}
