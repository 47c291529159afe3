//! Each rule under "Safety" in `docs/workbench.md`, but for those that only a browser can test.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Response, Server};

const MODEL: (&str, &[u8]) = ("a.pml", b"init { skip }\n");
const ENDLESS: (&str, &[u8]) = ("endless.pml", include_bytes!("../../models/endless.pml"));

#[test]
fn it_listens_on_loopback_only() {
    let server = Server::start(&[]);
    let tables = ["tcp", "tcp6"]
        .map(|it| fs::read_to_string(format!("/proc/net/{it}")).unwrap_or_default())
        .concat();
    let rows = tables.lines().map(|it| Vec::from_iter(it.split_whitespace()));
    let own = rows.filter(|it| it[1].ends_with(&format!(":{:04X}", server.port)) && it[3] == "0A");
    assert_eq!(Vec::from_iter(own.map(|it| it[1].split(':').next().unwrap())), ["0100007F"]);
}

#[test]
fn each_route_needs_the_token() {
    let (server, other) = (Server::start(&[MODEL]), Server::start(&[]));
    assert!(server.token.len() >= 32 && server.token != other.token);
    let host = format!("host: 127.0.0.1:{}\r\n", server.port);
    let routes = [
        "GET ",
        "GET index.js",
        "GET api/files",
        "GET api/file?path=a.pml",
        "PUT api/file?path=b.pml",
        "POST api/jobs/1",
        "DELETE api/jobs/1",
        "POST api/looks",
    ];
    for (method, route) in routes.map(|it| it.split_once(' ').unwrap()) {
        let status = |token: &str| {
            let body = if route == "api/looks" { "[]" } else { r#"{"text": ""}"# };
            server.raw(&format!("{method} {token}/{route}"), &host, body).status
        };
        for wrong in ["", "/", &format!("/{}", other.token), &format!("/{}", &server.token[1..])] {
            assert_eq!(status(wrong), 403, "{wrong} {route}");
        }
        assert!(status(&format!("/{}", server.token)) < 300, "{route}");
    }
}

#[test]
fn host_and_origin_must_be_its_own() {
    let server = Server::start(&[]);
    let status = |headers: &str| {
        let headers = headers.replace("PORT", &server.port.to_string()).replace('\n', "\r\n");
        server.raw(&format!("GET /{}/api/files", server.token), &headers, "").status
    };
    for own in ["host: localhost:PORT\n", "host: 127.0.0.1:PORT\norigin: http://127.0.0.1:PORT\n"] {
        assert_eq!(status(own), 200, "{own}");
    }
    for host in
        ["", "host: rebound.invalid:PORT\n", "host: localhost\n", "host: localhost:PORT.invalid\n"]
    {
        assert_eq!(status(host), 403, "{host}");
    }
    for origin in
        ["null", "http://elsewhere.invalid", "http://127.0.0.1:1", "https://127.0.0.1:PORT"]
    {
        assert_eq!(status(&format!("host: 127.0.0.1:PORT\norigin: {origin}\n")), 403, "{origin}");
    }
    let page = server.send("GET", "", &Value::Null);
    assert!(
        page.headers.contains("default-src 'self'")
            && page.headers.contains("frame-ancestors 'none'")
    );
}

#[test]
fn no_path_or_link_leads_out_of_the_folder() {
    let server = Server::start(&[
        MODEL,
        ("../secret.pml", b"SECRET"),
        ("../served2/b.pml", b"SECRET"),
        (".git/config", b"SECRET"),
    ]);
    symlink("../secret.pml", server.path("link.pml")).unwrap();
    symlink("..", server.path("up")).unwrap();
    symlink("../new.pml", server.path("dangling.pml")).unwrap();
    let absolute = server.folder.path().join("secret.pml");
    for path in [
        "../secret.pml",
        "../served2/b.pml",
        "../missing.pml",
        "link.pml",
        "up/secret.pml",
        ".git/config",
        absolute.to_str().unwrap(),
    ] {
        assert_eq!(server.file("GET", path, &Value::Null).status, 403, "{path}");
        assert_eq!(
            server.file("PUT", path, &json!({"text": "", "version": "any"})).status,
            403,
            "{path}"
        );
    }
    for path in ["../new.pml", "up/new.pml", "dangling.pml", "link.pml", ".git/new", ".new"] {
        assert!(server.file("PUT", path, &json!({"text": "new"})).status >= 400, "{path}");
    }
    assert!(!server.path("../new.pml").exists() && fs::read(absolute).unwrap() == b"SECRET");
    assert_eq!(
        server.send("GET", "api/files", &Value::Null).json()["files"],
        json!([{"path": "a.pml", "is_model": true}])
    );
    assert_eq!(server.send("GET", "../secret.pml", &Value::Null).status, 404);
}

#[test]
fn no_include_or_flag_leads_out_of_the_folder() {
    let outside = ["../secret.h", "../secret.hence", "../secret.smv", "../secret.v", "../secret.q"]
        .map(|it| (it, &b"SECRET ?!"[..]));
    let server = Server::start(&[&outside[..], &[MODEL, ("sub/own.h", b"byte own;")]].concat());
    symlink("../secret.h", server.path("link.h")).unwrap();
    symlink("../secret.q", server.path("timed.q")).unwrap();
    let survey = |file: &str, text: &str, flags: Value| {
        fs::write(server.path(file), text).unwrap();
        server.order(&json!({"file": file, "flags": flags, "job": {"kind": "survey"}})).to_string()
    };
    let absolute = format!("#include \"{}\"", server.folder.path().join("secret.h").display());
    let attempts = [
        ("m.pml", "#include \"../secret.h\"", json!({})),
        ("m.pml", "#include \"../missing.h\"", json!({})),
        ("m.pml", "#include \"link.h\"", json!({})),
        ("m.pml", &absolute, json!({})),
        ("m.pml", "#include \"secret.h\"", json!({"includes": [".."]})),
        ("m.hence", "import \"../secret.hence\";", json!({})),
        ("m.hence", "import \"../secret.smv\" as S;", json!({})),
        ("m.sv", "`include \"../secret.v\"", json!({})),
        ("m.sv", "module m; endmodule", json!({"sources": ["../secret.v"]})),
        ("timed.xta", "process P() { state a; init a; } system P;", json!({})),
        ("../outside.pml", "SECRET", json!({})),
    ];
    for (file, text, flags) in attempts {
        let answer = survey(file, text, flags);
        assert!(
            answer.contains("outside the served folder") && !answer.contains("SECRET"),
            "{text}: {answer}"
        );
    }
    assert!(
        survey("m.pml", "#include \"sub/../sub/own.h\"\ninit { own++ }", json!({}))
            .contains(r#""problems":[]"#)
    );
    let solver = server
        .order(&json!({"file": "a.pml", "flags": {"solver": "true"}, "job": {"kind": "survey"}}));
    assert!(solver["failed"]["message"].as_str().unwrap().contains("unknown field `solver`"));
}

#[test]
fn saving_replaces_the_file_at_once_and_keeps_its_bytes() {
    let server = Server::start(&[("my model.pml", b"\xef\xbb\xbf/* caf\xe9 */\r\nbyte a;\r\n")]);
    let path = server.path("my model.pml");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    let (old, read) =
        (fs::File::open(&path).unwrap(), server.file("GET", "my model.pml", &Value::Null).json());
    let edited = json!({"text": read["text"].as_str().unwrap().replace("a;", "b;"), "version": read["version"]});
    assert_eq!(server.file("PUT", "my model.pml", &edited).status, 200);
    assert_eq!(fs::read(&path).unwrap(), b"\xef\xbb\xbf/* caf\xe9 */\r\nbyte b;\r\n");
    assert_ne!(
        old.metadata().unwrap().ino(),
        path.metadata().unwrap().ino(),
        "a reader of the old one sees all of that"
    );
    assert_eq!(
        (path.metadata().unwrap().mode() & 0o777, server.path("").read_dir().unwrap().count()),
        (0o640, 1)
    );
}

#[test]
fn a_file_that_has_changed_on_disk_is_not_overwritten() {
    let server = Server::start(&[MODEL]);
    let version = server.file("GET", "a.pml", &Value::Null).json()["version"].take();
    fs::write(server.path("a.pml"), "theirs").unwrap();
    for version in [version, Value::Null] {
        let refusal = server.file("PUT", "a.pml", &json!({"text": "mine", "version": version}));
        assert_eq!(refusal.status, 409);
    }
    assert_eq!(fs::read_to_string(server.path("a.pml")).unwrap(), "theirs");
}

/// It has got going by the time that this returns.
fn endless_check(server: &Server) -> Response {
    let job = json!({"kind": "check", "properties": ["assertions"], "with_runs": true});
    let mut response =
        server.send("POST", "api/jobs/long", &json!({"file": "endless.pml", "job": job}));
    while response.next()["progress"]["states"] == 0 {}
    response
}

fn await_end(worker: &str) {
    let is_alive =
        || fs::read_to_string(format!("/proc/{worker}/stat")).is_ok_and(|it| !it.contains(") Z"));
    assert!((0..600).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        !is_alive()
    }));
}

#[test]
fn a_check_that_is_cancelled_or_crashes_leaves_the_server_up() {
    let server = Server::start(&[MODEL, ENDLESS]);
    let cancelled = endless_check(&server);
    assert_eq!(server.send("DELETE", "api/jobs/long", &Value::Null).status, 204);
    assert_eq!(cancelled.json()["done"]["findings"][0]["verdict"], "unknown");

    let crashed = endless_check(&server);
    Command::new("sh")
        .args(["-c", &format!("kill -KILL {}", server.workers()[0])])
        .status()
        .unwrap();
    assert!(crashed.json()["failed"]["message"].as_str().unwrap().contains("without a result"));

    let checked =
        server.done("a.pml", json!({"kind": "check", "properties": [], "with_runs": false}));
    assert_eq!(checked["findings"][0]["verdict"], "holds");
}

#[test]
fn no_worker_outlives_its_page_or_its_server() {
    let server = Server::start(&[ENDLESS]);
    let (response, worker) = (endless_check(&server), server.workers().remove(0));
    drop(response);
    await_end(&worker);

    let server = Server::start(&[ENDLESS]);
    let (_response, worker) = (endless_check(&server), server.workers().remove(0));
    drop(server);
    await_end(&worker);
}
