use recoat_model::Grade;
use recoat_project::Project;

use super::*;

struct Sheet {
    weave: Weave,
    _folder: tempfile::TempDir,
}

impl Sheet {
    fn new(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.py"), text).unwrap();
        let files = Files::new(Project::open(folder.path(), &[]).unwrap(), Vec::new(), None, true);
        let mut weave = Weave::new(Arc::new(files));
        weave.open("a.py").unwrap();
        Self { weave, _folder: folder }
    }

    fn state(&self, ids: &[ChangeId]) -> ChangeSet {
        self.weave.catalog.with(&ChangeSet::new(), ids)
    }

    /// Offers edits of the text as `on` leaves it.
    fn offer_file(&mut self, on: &[ChangeId], edits: &[(u32, u32, &str)], file: FileEdits) -> ChangeId {
        let edits: Vec<Edit> = edits
            .iter()
            .map(|&(start, end, text)| Edit { span: Span::new(start, end), text: text.into() })
            .collect();
        let span = edits[0].span;
        let change =
            Change { files: vec![FileEdits { path: "a.py".into(), edits, ..file }], operations: Vec::new() };
        let candidate = Candidate {
            role: recoat_gate::Role::Free,
            sites: Vec::new(),
            rank: 0,
            title: String::new(),
            grade: Grade::Safe,
            required: false,
            group: None,
            family: Default::default(),
            symptoms: Vec::new(),
            likelihood: 1.0,
            only_where_raised: false,
            places: Vec::new(),
            paths: Default::default(),
            width: 0,
            only_imports: false,
            barred: None,
        };
        self.weave.add(&self.state(on), candidate, &[(&change, "a.py", span)], Vec::new())
    }

    fn offer(&mut self, on: &[ChangeId], edits: &[(u32, u32, &str)]) -> ChangeId {
        self.offer_file(on, edits, FileEdits::default())
    }

    fn text(&mut self, ids: &[ChangeId]) -> String {
        let rendered = self.weave.render(&self.state(ids), |_| true).remove("a.py");
        rendered.map_or_else(|| self.weave.original("a.py").text.to_string(), |file| file.text.to_string())
    }
}

#[test]
fn wraps_nest_whatever_order_they_come_in() {
    let mut sheet = Sheet::new("a + b");
    let left = sheet.offer(&[], &[(0, 0, "f("), (1, 1, ")")]);
    let whole = sheet.offer(&[], &[(0, 0, "["), (5, 5, "]")]);
    let right = sheet.offer(&[], &[(4, 4, "g("), (5, 5, ")")]);
    let rename = sheet.offer(&[], &[(4, 5, "c")]);
    assert_eq!(sheet.text(&[left, whole, right, rename]), "[f(a) + g(c)]");
    assert_eq!(sheet.text(&[whole, rename]), "[a + c]");
}

#[test]
fn a_later_round_survives_the_loss_of_a_change_that_it_does_not_touch() {
    let mut sheet = Sheet::new("xrange(n)");
    let rename = sheet.offer(&[], &[(0, 6, "range")]);
    let wrap = sheet.offer(&[rename], &[(0, 0, "list("), (8, 8, ")")]);
    let inside = sheet.offer(&[rename], &[(0, 1, "R")]);
    assert_eq!(sheet.text(&[rename, wrap, inside]), "list(Range(n))");
    assert_eq!(sheet.text(&[wrap, inside]), "list(xrange(n))");
}

#[test]
fn changes_that_overlap_or_wrap_the_same_text_are_never_both_in_force() {
    let mut sheet = Sheet::new("f(abc)");
    let inner = sheet.offer(&[], &[(3, 3, "-")]);
    let outer = sheet.offer(&[], &[(2, 5, "x")]);
    let wraps = [(); 2].map(|()| sheet.offer(&[], &[(0, 0, "list("), (6, 6, ")")]));
    assert_eq!(sheet.text(&[inner, outer, wraps[0], wraps[1]]), "list(f(a-bc))");
    assert_eq!(sheet.text(&[outer]), "f(x)");
}

#[test]
fn an_import_stays_while_any_change_needs_it_and_an_unused_one_goes() {
    let mut sheet = Sheet::new("import old\nold.a\nold.b\n");
    let file = || FileEdits {
        uses: vec![ImportUse::Added(Edit { span: Span::empty(0), text: "import new\n".into() })],
        drops: vec![Import { module: "old".into(), ..Import::default() }],
        ..FileEdits::default()
    };
    let (first, second) = (
        sheet.offer_file(&[], &[(11, 14, "new")], file()),
        sheet.offer_file(&[], &[(17, 20, "new")], file()),
    );
    assert_eq!(sheet.text(&[second]), "import new\nimport old\nold.a\nnew.b\n");
    assert_eq!(sheet.text(&[first, second]), "import new\nnew.a\nnew.b\n");
    let both = sheet.state(&[first, second]);
    assert_eq!(sheet.weave.render(&both, |_| true)["a.py"].origins, [1, 2, 3]);
    assert_eq!(sheet.weave.render(&both, |_| true)["a.py"].import_lines, [1].into());
    assert!(sheet.weave.catalog.without(&both, &[first, second]).is_empty());
}

#[test]
fn rounds_of_random_edits_read_out_as_if_applied_in_turn() {
    let mut seed = 7_u32;
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as usize % below
    };
    for _ in 0..200 {
        let (mut sheet, mut text, mut kept) =
            (Sheet::new("abcdefgh\nijkl"), "abcdefgh\nijkl".to_owned(), Vec::new());
        for _ in 0..12 {
            let start = random(text.len() + 1);
            let end = (start + random(4)).min(text.len());
            let new = ["", "X", "YZ", "\nW"][random(4)];
            let id = sheet.offer(&kept, &[(start as u32, end as u32, new)]);
            if random(3) > 0 {
                text.replace_range(start..end, new);
                kept.push(id);
            }
            assert_eq!(sheet.text(&kept), text);
        }
    }
}

#[test]
fn a_change_to_what_is_left_of_new_text_goes_with_the_change_that_trimmed_it() {
    let mut sheet = Sheet::new("f(x)");
    let encoded = sheet.offer(&[], &[(3, 4, ").encode()")]);
    let trimmed = sheet.offer(&[encoded], &[(4, 13, "")]);
    let again = sheet.offer(&[encoded, trimmed], &[(3, 4, ").encode()")]);
    assert_eq!(sheet.text(&[encoded, trimmed, again]), "f(x).encode()");
    assert_eq!(sheet.text(&[encoded, again]), "f(x).encode()");
}
