//! The Pythons that a project says it runs on.

use std::ops::Bound;
use std::sync::LazyLock;

use pep440_rs::Version;
use regex::Regex;
use version_ranges::Ranges;

use crate::contents::Support;
use crate::error::Error;
use crate::range::VersionRange;
use crate::source::Source;
use crate::{Python, formats};

/// What one manifest, or a tox.ini, says.
pub struct Supported {
    /// What installers obey, such as `requires-python`.
    pub required: Option<Ranges<Version>>,
    /// The oldest in its classifiers and in tox's list of environments.
    listed: Option<Python>,
}

impl Supported {
    pub fn read(path: &str, text: &str) -> Result<Self, Error> {
        let Support { requirement, classifiers, environments } =
            formats::readable(&Source::new(path, text))?.support;
        let range = VersionRange::parse(&requirement).filter(|_| !requirement.trim().is_empty());
        let listed = classified(&classifiers).into_iter().chain(tested(&environments)).min();
        Ok(Self { required: range.map(|range| range.versions()), listed })
    }

    /// The oldest that a folder's files declare. Classifiers and tox's list often lag behind, so they count last.
    pub fn oldest(all: &[Self]) -> Option<Python> {
        let required = all.iter().filter_map(|supported| lowest(supported.required.as_ref()?)).min();
        required.or_else(|| all.iter().filter_map(|supported| supported.listed).min())
    }
}

/// `>3.7` allows 3.7.1, so it is no stricter than `>=3.7`.
fn lowest(versions: &Ranges<Version>) -> Option<Python> {
    let (Bound::Included(version) | Bound::Excluded(version)) = versions.bounding_range()?.0 else {
        return None;
    };
    let number = |index: usize| u32::try_from(version.release().get(index).copied().unwrap_or(0)).ok();
    number(0).zip(number(1))
}

fn classified(classifiers: &str) -> Option<Python> {
    static CLASSIFIER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"Programming Language :: Python :: (2(?:\.\d)?|3\.\d+)\b").expect("the pattern is valid")
    });
    // A bare `3` says nothing of the minor version, and a bare `2` stands for the last one.
    let versions = CLASSIFIER.captures_iter(classifiers).filter_map(|found| {
        let (major, minor) = found[1].split_once('.').unwrap_or(("2", "7"));
        major.parse().ok().zip(minor.parse().ok())
    });
    versions.min()
}

/// The oldest version in a list of tox's environments.
fn tested(environments: &str) -> Option<Python> {
    static FACTOR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\bpy(\d?)(?:\{([^}]*)\}|([\d.]*))").expect("the pattern is valid"));
    let numbers = FACTOR.captures_iter(environments).flat_map(|factor| {
        let endings = factor.get(2).or(factor.get(3)).map_or("", |found| found.as_str());
        Vec::from_iter(
            endings.split([',', '-']).map(|end| format!("{}{}", &factor[1], end.trim()).replace('.', "")),
        )
    });
    let of_number = |number: String| match number.split_at_checked(1)? {
        ("2", "") => Some((2, 7)),
        (major @ ("2" | "3"), minor) => Some((major.parse().ok()?, minor.parse().ok()?)),
        _ => None,
    };
    numbers.filter_map(of_number).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn oldest(path: &str, text: &str) -> Option<Python> {
        Supported::oldest(&[Supported::read(path, text).unwrap()])
    }

    #[test]
    fn the_lower_bound_is_found_in_each_notation() {
        for (requirement, expected) in [
            (">=3.8", Some((3, 8))),
            ("<4, >= 3.10.2", Some((3, 10))),
            ("~=3.7", Some((3, 7))),
            (">3.7", Some((3, 7))),
            ("==3.11.*", Some((3, 11))),
            (">=3.13rc1", Some((3, 13))),
            (">=3", Some((3, 0))),
            (">=2.7, !=3.0.*", Some((2, 7))),
            (">=3.6, !=3.6.*, !=3.7.*, !=3.8.1", Some((3, 8))),
            ("^3.9", Some((3, 9))),
            ("3.9.*", Some((3, 9))),
            (">=3.8 <4.0", Some((3, 8))),
            ("^3.5 || ~2.7", Some((2, 7))),
            ("<3.12", None),
            ("*", None),
        ] {
            assert_eq!(
                oldest("pyproject.toml", &format!("project.requires-python = '{requirement}'")),
                expected,
                "{requirement}"
            );
        }
    }

    #[test]
    fn each_manifest_is_read_in_its_own_format() {
        for (text, expected) in [
            ("project = { 'requires-python' = '>=3.8' }", Some((3, 8))),
            ("[tool.poetry.dependencies]\nipython = '^2.0'\npython = '^3.9'", Some((3, 9))),
            ("[tool.other]\nrequires-python = '>=3.8'\npython = '3.7'", None),
            ("[project]\nclassifiers = ['Programming Language :: Python :: 3.10']", Some((3, 10))),
        ] {
            assert_eq!(oldest("pyproject.toml", text), expected, "{text}");
        }
        let classifiers = "[metadata]\nclassifiers =\n  Programming Language :: Python :: 3\n  \
            Programming Language :: Python :: 3.10\n  Programming Language :: Python :: 3.9\n";
        for (text, expected) in [
            ("[options]\npython_requires = >=3.7  # once 3.8\n", Some((3, 7))),
            ("[options]\npython-requires:\n    >=3.7\ninstall_requires = a>=9\n", Some((3, 7))),
            ("[options]\n# python_requires = >=3.7\n", None),
            (classifiers, Some((3, 9))),
            ("[tox]\nenvlist = py26, py27, pypy, py33\n", Some((2, 6))),
            ("[tox]\nenv_list =\n  lint\n  py{310, 39,py3}-django{22,32}\n", Some((3, 9))),
            ("[tox:tox]\nenvlist = py3{10,8}, py3.11, numpy21\n", Some((3, 8))),
            ("[tox]\nenvlist = py, py3, pypy3\n[testenv:py27]\n", None),
            ("[options]\npython_requires = >=3.7\n[tox:tox]\nenvlist = py27\n", Some((3, 7))),
            (&format!("{classifiers}[options]\npython_requires = >=3.10\n"), Some((3, 10))),
        ] {
            assert_eq!(oldest("setup.cfg", text), expected, "{text}");
        }
        for (text, expected) in [
            ("setup(python_requires=('!=3.0.*,'\n  '>=2.7'))", Some((2, 7))),
            ("OLDEST = '>=3.6'\nsetup(python_requires=OLDEST)", Some((3, 6))),
            ("setup(**{'python_requires': '>=3.6'})", Some((3, 6))),
            ("extra['python_requires'] = '>=3.6'", Some((3, 6))),
            ("setup(python_requires='>=3.%d' % minor)", None),
            ("setup(python_requires=f'>=3.{minor}')", None),
            ("setup(classifiers=['Programming Language :: Python :: 2'])", Some((2, 7))),
            ("# 'Programming Language :: Python :: 2.6', python_requires='>=2.6'\n", None),
        ] {
            assert_eq!(oldest("setup.py", text), expected, "{text}");
        }
    }
}
