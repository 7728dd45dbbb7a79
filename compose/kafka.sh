#!/usr/bin/env bash
# Runs Apache Kafka on loopback from its official jars, without Docker.
# Written for bash 3.2, which is what macOS has.
set -euo pipefail

usage() {
	cat <<'END'
usage: kafka.sh run              run a broker until Ctrl-C
       kafka.sh with COMMAND...  run COMMAND beside a throw-away broker

  KAFKA_PORT     the port for "run" (default 9092)
  KAFKA_VERSION  the release to fetch, 3.9 or later (default 4.4.0)
  KAFKA_STOCK=1  Kafka's defaults in place of the teaching settings

COMMAND is given PARTISCOPE_TEST_BROKER, PARTISCOPE_TEST_KAFKA_CLASSPATH and
PARTISCOPE_TEST_KAFKA_VERSION. Its exit status is this script's.
END
}

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
version=${KAFKA_VERSION:-4.4.0}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/partiscope
start_seconds=120

# These JVMs are small and short-lived: favour a quick start over peak speed.
# Without perf data, a killed JVM leaves no file behind.
java_flags=(-Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData)

# What clean_up has to undo.
broker_pid='' child_pid='' data='' download=''

say() { echo "kafka.sh: $*" >&2; }

fail() {
	say "$*"
	exit 1
}

misuse() {
	say "$*"
	exit 2
}

fail_with_log() {
	say "$1; the log ends:"
	tail -n 40 "$2" >&2
	exit 1
}

alive() { kill -0 "$1" 2>/dev/null; }

# family prints a pid and the pids of all its descendants.
family() {
	local pid
	echo "$1"
	for pid in $(pgrep -P "$1" 2>/dev/null); do family "$pid"; done
}

# stop_child ends the descendants too, because "go test" does not pass TERM on
# to its test binaries. They share five seconds to tidy up.
stop_child() {
	[ -n "$child_pid" ] || return 0
	local pid pids ticks=50
	pids=$(family "$child_pid")
	for pid in $pids; do kill "$pid" || true; done
	for pid in $pids; do
		while alive "$pid" && ((ticks-- > 0)); do sleep 0.1; done
		if alive "$pid"; then kill -KILL "$pid" || true; fi
	done
	wait "$child_pid" || true
} 2>/dev/null

# The data is about to be deleted, so a clean shutdown would only be slower.
stop_broker() {
	[ -n "$broker_pid" ] || return 0
	if alive "$broker_pid"; then kill -KILL "$broker_pid" || true; fi
	wait "$broker_pid" || true
	broker_pid=''
} 2>/dev/null

clean_up() {
	trap '' INT TERM HUP
	stop_child
	stop_broker
	[ -z "$data" ] || rm -rf "$data"
	[ -z "$download" ] || rm -rf "$download"
}

# interruptibly runs a command to its end. Bash holds traps back during a
# foreground command but not during "wait", hence the background; the command
# is given back the input and the signals that this would cost it.
interruptibly() {
	local status=0
	(
		trap - INT QUIT
		exec "$@"
	) <&0 &
	child_pid=$!
	wait "$child_pid" || status=$?
	child_pid=''
	return "$status"
}

check_java() {
	local major
	major=$(java -version 2>&1 | sed -nE 's/.* version "(1\.)?([0-9]+).*/\2/p') || true
	[ -n "$major" ] || fail "no working java on the PATH; Kafka needs Java 17 or later"
	[ "$major" -ge 17 ] || fail "Kafka needs Java 17 or later, and the java on the PATH is $major"
}

# fetch_jars sets $jars. The directory gets its name in one rename, so if it
# exists it is whole. The pom's checksum is in the name so that edits count.
fetch_jars() {
	local name
	name=kafka-$version-$(cksum <"$here/pom.xml" | cut -d ' ' -f 1)
	jars=$cache/$name
	[ ! -d "$jars" ] || return 0

	command -v mvn >/dev/null || fail "no mvn on the PATH; Maven is needed once, to fetch Kafka $version"
	{ mkdir -p "$cache" && download=$(mktemp -d "$cache/download.XXXXXX"); } 2>/dev/null ||
		fail "cannot write to $cache; set XDG_CACHE_HOME to another directory"
	say "fetching Kafka $version into $cache"
	interruptibly mvn --batch-mode --quiet --strict-checksums --file "$here/pom.xml" \
		-Dkafka.version="$version" -DoutputDirectory="$download/$name" \
		dependency:copy-dependencies </dev/null >"$download/log" 2>&1 ||
		fail_with_log "Maven could not fetch Kafka $version" "$download/log"
	# The rename fails if another run got there first, which is as good.
	mv "$download/$name" "$cache/" 2>/dev/null || [ -d "$jars" ] || fail "cannot create $jars"
	rm -rf "$download"
	download=''
}

prepare() {
	check_java
	fetch_jars
	local tmp=${TMPDIR:-/tmp}
	data=$(mktemp -d "${tmp%/}/partiscope-kafka.XXXXXX")
	log=$data/broker.log

	# The logger reads this from the classpath, so tools need no flags to be quiet.
	mkdir "$data/classes"
	echo org.slf4j.simpleLogger.defaultLogLevel=error >"$data/classes/simplelogger.properties"
	classpath="$data/classes:$jars/*"
}

# properties turns KAFKA_A_B=x into a.b=x, as the Docker image does.
properties() {
	awk -F = '/^KAFKA_/ {
		key = tolower(substr($1, 7))
		gsub(/_/, ".", key)
		print key substr($0, length($1) + 1)
	}' "$1"
}

write_config() {
	local controller=127.0.0.1:$1
	properties "$here/single-node.env"
	[ "${KAFKA_STOCK:-}" = 1 ] || properties "$here/teaching.env"
	echo "listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://$controller"
	echo "advertised.listeners=PLAINTEXT://127.0.0.1:$port"
	echo "controller.quorum.voters=1@$controller"
	echo "log.dirs=$data/topics"
} >"$data/server.properties"

# Below the ranges that Linux and macOS use for outgoing connections.
random_port() { echo $((20000 + RANDOM % 12000)); }

tool() { interruptibly java "${java_flags[@]}" -cp "$classpath" "$@" </dev/null; }

# launch starts the broker and returns 1 if it exits instead. It goes by the
# log and not by the port, where some other broker might be the one to answer.
launch() {
	local logger=-Dorg.slf4j.simpleLogger deadline=$((SECONDS + start_seconds))
	rm -rf "$data/topics"
	tool kafka.tools.StorageTool format --config "$data/server.properties" \
		--cluster-id cGFydGlzY29wZS1rYWZrYQ >"$log" 2>&1 ||
		fail_with_log "Kafka $version could not format its storage" "$log"

	java "${java_flags[@]}" -cp "$classpath" \
		"$logger.defaultLogLevel=warn" "$logger.log.kafka.server.KafkaRaftServer=info" \
		"$logger.showDateTime=true" "$logger.dateTimeFormat=HH:mm:ss.SSS" \
		kafka.Kafka "$data/server.properties" </dev/null >>"$log" 2>&1 &
	broker_pid=$!

	until grep -q 'Kafka Server started' "$log"; do
		# After a failed bind Kafka takes a while to exit; there is no need to wait.
		if ! alive "$broker_pid" || grep -q 'failed to bind' "$log"; then
			stop_broker
			return 1
		fi
		[ "$SECONDS" -lt "$deadline" ] || fail_with_log "Kafka did not start in $start_seconds s" "$log"
		sleep 0.2
	done
}

# Kafka creates the offsets topic when a group is first asked for. Describing a
# group that does not exist does that and leaves no group behind; listing then
# waits for every partition of the topic to load.
await_coordinator() {
	local groups=(org.apache.kafka.tools.consumer.group.ConsumerGroupCommand
		--bootstrap-server "127.0.0.1:$port" --timeout 60000)
	tool "${groups[@]}" --describe --group ready >"$data/probe.log" 2>&1 || true
	if ! grep -qE 'not found|does not exist' "$data/probe.log" ||
		! tool "${groups[@]}" --list >>"$data/probe.log" 2>&1; then
		head -n 5 "$data/probe.log" >>"$log"
		fail_with_log "Kafka's group coordinator did not come up" "$log"
	fi
}

# start_broker sets $port, to its argument or else to a free port. Only binding
# proves a port free, so a random one that turns out taken means another try.
start_broker() {
	local wanted=${1:-} tries=5
	while ((tries-- > 0)); do
		port=${wanted:-$(random_port)}
		write_config "$(random_port)"
		if launch; then
			await_coordinator
			return
		fi
		grep -q 'Address already in use' "$log" || break
		if [ -n "$wanted" ] && grep -q "bind to 127.0.0.1:$wanted:" "$log"; then
			fail "port $wanted is taken; free it, or set KAFKA_PORT to another"
		fi
	done
	fail_with_log "Kafka $version did not start" "$log"
}

run() {
	local wanted=${KAFKA_PORT:-9092}
	[ $# -eq 0 ] || misuse '"run" takes no arguments; set KAFKA_PORT for another port'
	if ! [[ $wanted =~ ^[1-9][0-9]{0,4}$ ]] || [ "$wanted" -gt 65535 ]; then
		misuse "KAFKA_PORT must be from 1 to 65535, not \"$wanted\""
	fi
	prepare
	say "starting Kafka $version; Ctrl-C stops it; its log is $log"
	start_broker "$wanted"
	echo "Kafka $version ready on 127.0.0.1:$port"
	wait "$broker_pid" 2>/dev/null || true
	broker_pid=''
	fail_with_log "Kafka stopped" "$log"
}

with() {
	local status=0
	[ $# -gt 0 ] || misuse '"with" needs a command to run'
	prepare
	start_broker
	say "Kafka $version ready on 127.0.0.1:$port"
	export PARTISCOPE_TEST_BROKER=127.0.0.1:$port
	export PARTISCOPE_TEST_KAFKA_CLASSPATH=$classpath
	export PARTISCOPE_TEST_KAFKA_VERSION=$version
	interruptibly "$@" || status=$?
	if ! alive "$broker_pid"; then
		say "Kafka stopped while the command ran; the log ends:"
		tail -n 40 "$log" >&2
	fi
	exit "$status"
}

case ${1:-} in
run | with) ;;
help | -h | --help)
	usage
	exit 0
	;;
*)
	usage >&2
	exit 2
	;;
esac
[[ $version =~ ^(3\.9|[4-9]\.[0-9]+)\.[0-9]+$ ]] ||
	misuse "KAFKA_VERSION must be a release from 3.9.0 on, such as 4.4.0, not \"$version\""
[[ ${KAFKA_STOCK:-0} =~ ^[01]$ ]] || misuse "KAFKA_STOCK must be 0 or 1, not \"$KAFKA_STOCK\""

trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM
"$@"
