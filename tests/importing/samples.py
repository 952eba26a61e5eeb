"""Good files of every kind, from the other tests' fixtures and builders. Prices are made up."""

import json
from pathlib import Path

from tests.cloud.test_feeds import CHERRY
from tests.importing import test_aws_offers as aws
from tests.importing import test_aws_replies as replies
from tests.importing import test_cloud_prices_json as clouds
from tests.importing import test_cloud_prices_tables as listings
from tests.importing import test_hosting_prices as hosting
from tests.importing import test_load as load
from tests.importing import test_pgbench, test_run_table, test_settings
from tests.importing import test_tool_logs as tools
from tests.support import aws_prices

_HERE = Path(__file__).parent
_SKUS = [
    aws.LARGE,
    aws_prices.rds("MySQL", aws_prices.on_demand(0.2)),
    aws_prices.volume("EBS:VolumeUsage.gp3", 0.08, volumeApiName="gp3"),
]
_INSTANCE_TYPE = {
    "InstanceType": "m5.large",
    "VCpuInfo": {"DefaultVCpus": 2, "DefaultThreadsPerCore": 2},
    "MemoryInfo": {"SizeInMiB": 8192},
    "ProcessorInfo": {"SupportedArchitectures": ["x86_64"]},
    "InstanceStorageInfo": {"TotalSizeInGB": 75},
    "EbsInfo": {"EbsOptimizedInfo": {"BaselineIops": 3600, "BaselineThroughputInMBps": 81.25}},
    "NetworkInfo": {"NetworkCards": [{"NetworkCardIndex": 0, "BaselineBandwidthInGbps": 0.75}]},
}
_LINUX = {"ondemand": "0.1", "spot_avg": "0.03", "reserved": {"yrTerm1Standard.allUpfront": "0.05"}}
_AZURE = [clouds.item(0.1), clouds.item(500, type="Reservation", reservationTerm="1 Year")]


def _files(pattern):
    return {
        f"{path.parent.name}/{path.stem}": path.read_text(encoding="utf-8")
        for path in sorted(_HERE.glob(pattern))
    }


def _sweep(jit, *counts):
    yield from (f"sweep jit={jit}", "variable server_version 15.4", f"variable jit {jit}")
    for count in counts:
        yield from (
            f"step {count}",
            "sample 1 100 10 0 1 10 80 0 0",
            "sample 3 500 300 5 99 80 640 0 0",
        )
        yield from (f"| bucket 2000.000 {1000 * count}", "| measured 2.100000 0", "done")


BENCHMARK_RESULT = "\n".join(
    [
        *(
            "Hostplan benchmark result, format 1",
            "host lab",
            "tool pgbench",
            "warm_up 0",
            "seconds 2",
        ),
        'workload ["a (tpcb-like)", "a", "pgbench", "tpcb-like", [["scale", "1"]]]',
        *(
            "vcpus 2",
            "threads 1",
            "memory_kib 8000000",
            "arch x86_64",
            "cpu",
            "virtual 1",
            "vendor",
        ),
        *("product", "disk /var/tmp", "device /dev/vda", "disk_kib 20000000", "free_kib 9000000"),
        *("cache_mib 2000", "packages"),
        *_sweep("on", 1, 4),
        *_sweep("off", 1),
        "finished",
    ]
)


def _texts(samples):
    return {
        name: sample if isinstance(sample, str) else json.dumps(sample, indent=1)
        for name, sample in samples.items()
    }


IMPORTS = _texts(
    {
        **_files("*_logs/*.log"),
        **_files("pasted_tables/*.txt"),
        **{module.__name__.rpartition(".")[2]: log for module, log in tools.LOGS.items()},
        **{f"hosting feed {number}": feed for number, feed in enumerate(hosting.FEEDS)},
        "Cherry Servers": CHERRY,
        "benchmark result": BENCHMARK_RESULT,
        "old pgbench": test_pgbench.OLD,
        "YCSB status": tools.ycsb_status([500] * 8) + tools.ycsb_text(tools.HALF_AND_HALF),
        "BenchBase summary": tools.benchbase_summary(),
        "clickhouse-client": "SELECT 1\n\n1 row in set. Elapsed: 0.250 sec.\n",
        "go-tpc": "[Summary] NEW_ORDER - Takes(s): 60.0, Count: 90, TPM: 90.0, Sum(ms): 450\n",
        "ClickHouse JSON": tools.clickhouse_json(40),
        "AWS JSON": aws_prices.offer_json(_SKUS),
        "AWS CSV": aws_prices.offer_csv(_SKUS),
        "AWS products": {"PriceList": list(map(json.loads, aws_prices.price_list(_SKUS)))},
        "AWS pages": replies.PAGES,
        "AWS spot": {
            "SpotPriceHistory": [
                replies.change("us-east-1a", "0.03", "2025-03-04T10:00:00+00:00"),
                replies.change("us-east-1a", "0.04", "2025-03-05T10:00:00.000Z"),
            ]
        },
        "AWS types": {"InstanceTypes": [_INSTANCE_TYPE]},
        "Vantage JSON": [clouds.instance("m9.large", {"linux": _LINUX}, vCPU=2, memory=8)],
        "Vantage CSV": listings.EXPORT,
        "SkyPilot": listings.SKY + "m9.large,,2,8,0.1,0.03,us-east-1,use1-az1\n",
        "Azure": {"Items": _AZURE, "NextPageLink": None},
        "Google": {"skus": clouds.pair("N2 Instance {} running in Americas")},
        "my.cnf": test_settings.MY_CNF,
        "postgresql.conf": test_settings.POSTGRESQL_CONF,
        "variables": test_settings.dump(max_connections=500),
        "prices": "host,vcpus,memory,price,term,upfront,setup_fee,monthly_cap,as_of\n"
        "a,4,16 GB,$0.25/hr,1-year,100,10,150,2025-03-04\nb,8,32,€99.50/month,,,,,4 Mar 2025\n",
        "quote": "model,cores,threads,disks,purchase,life_years,watts,price_per_kwh\n"
        "r1,16,32,2 x 960 GB,9000,5,300,0.25\n",
        "runs": test_run_table.CLEAN,
        "totals": "threads;transactions;duration;p95 (s);errors\n1;600;60;0,01;0\n8;900;60;0,2;3\n",
        "wide runs": "| threads | MySQL 8.0 | ssl=on |\n|-|-|-|\n| 1 | 10 | 9 |\n| 8 | 70 | 60 |\n",
        "JSON runs": [{"host": "a", "threads": n, "tps": 10.5 * n} for n in (1, 8)],
        "hosts": "host,vcpus,memory_gib,threads_per_core,arch\na,4,16,2,x86_64\nb,8,32,1,arm64\n",
    }
)
HISTORIES = _texts(
    {
        "dates": load.rows('"Time","db1"\n', "{t:%Y-%m-%d %H:%M:%S},{v}%"),
        "seconds": load.rows("Time,Metric,Value\n", "{s}000,cpu,{v}\n{s}000,memory,9 GiB"),
        "console": load.rows(load.CONSOLE, "{t:%Y/%m/%d %H:%M:%S},{v}"),
        "days": load.rows("time;cpu\n", "{t:%d.%m.%Y %I:%M %p};{comma}"),
        "wide": load.wide(cpu=load.LOADS, memory=[1, 2, 3]),
        "Prometheus": load.prometheus(({"instance": "db1"}, load.LOADS)),
        "statistics": {"Label": "CPUUtilization", "Datapoints": load.POINTS},
        "metric data": {"MetricDataResults": load.PAGES},
    }
)

IMPORTS["inventory"] = (
    "name,host,engine,multi_az,storage_gb,iops,peak_cpu,monthly_bill\n"
    "orders,db.r6g.large,postgresql,yes,800,12000,12.5,$640.20\n"
    "billing,m6g.large,mysql,no,1.5 TB,,62,\n"
)
IMPORTS["RDS instances"] = """{"DBInstances": [
 {"DBInstanceIdentifier": "orders", "DBInstanceClass": "db.r6g.large", "Engine": "postgres",
  "AllocatedStorage": 800, "Iops": 12000, "MultiAZ": true, "AvailabilityZone": "eu-west-1a"},
 {"DBInstanceIdentifier": "shop", "DBInstanceClass": "db.r6g.large", "Engine": "aurora-mysql",
  "DBClusterIdentifier": "shops", "PromotionTier": 1, "AvailabilityZone": "eu-west-1b"}
]}"""
