//! `hence serve`, over HTTP. The tests of its page are in `crates/hence-workbench/page/tests`.

mod jobs;
mod safety;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::command;

/// It serves the folder `served` of a temporary one.
struct Server {
    process: Child,
    folder: tempfile::TempDir,
    port: u16,
    token: String,
}

struct Response {
    status: u16,
    headers: String,
    body: BufReader<TcpStream>,
}

impl Server {
    fn start(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("served");
        std::fs::create_dir(&root).unwrap();
        for (name, bytes) in files {
            std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            std::fs::write(root.join(name), bytes).unwrap();
        }
        let mut serve = command(&["serve"]);
        serve.arg(&root).env("TMPDIR", folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = serve.spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let address = url::Url::parse(&line).unwrap();
        assert_eq!(address.host_str(), Some("127.0.0.1"));
        Self {
            process,
            folder,
            port: address.port().unwrap(),
            token: address.path().trim_matches('/').into(),
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("served").join(name)
    }

    /// In HTTP/1.0, whose bodies have no chunks.
    fn raw(&self, line: &str, headers: &str, body: &str) -> Response {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let length = body.len();
        let request = format!(
            "{line} HTTP/1.0\r\n{headers}content-type: application/json\r\ncontent-length: {length}\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut body = BufReader::new(stream);
        let headers = Vec::from_iter(
            body.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty()),
        );
        Response { status: headers[0][9..12].parse().unwrap(), headers: headers.join("\n"), body }
    }

    fn send(&self, method: &str, route: &str, body: &Value) -> Response {
        let host = format!("host: 127.0.0.1:{}\r\n", self.port);
        self.raw(&format!("{method} /{}/{route}", self.token), &host, &body.to_string())
    }

    fn file(&self, method: &str, path: &str, body: &Value) -> Response {
        let query =
            url::form_urlencoded::Serializer::new(String::new()).append_pair("path", path).finish();
        self.send(method, &format!("api/file?{query}"), body)
    }

    /// Its last event.
    fn order(&self, order: &Value) -> Value {
        self.send("POST", "api/jobs/one", order).json()
    }

    #[track_caller]
    fn done(&self, file: &str, job: Value) -> Value {
        let mut event = self.order(&json!({"file": file, "job": job}));
        assert!(event["failed"].is_null(), "{event}");
        event["done"].take()
    }

    fn workers(&self) -> Vec<String> {
        let tasks = std::fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap();
        let lists =
            tasks.filter_map(|it| std::fs::read_to_string(it.ok()?.path().join("children")).ok());
        String::from_iter(lists).split_whitespace().map(Into::into).collect()
    }
}

impl Response {
    fn next(&mut self) -> Value {
        serde_json::from_str(&self.body.by_ref().lines().next().unwrap().unwrap()).unwrap()
    }

    /// The last line.
    fn json(self) -> Value {
        assert_eq!(self.status, 200);
        serde_json::from_str(&self.body.lines().last().unwrap().unwrap()).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
